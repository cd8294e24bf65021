"""What a column's name says of its role. Patterns match the name's words, in lower case."""

import re
from collections.abc import Iterable

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

_SUBJECT = "subject|subj|patient|participant|person|individual|donor|volunteer|animal|mouse|rat"
_SUBJECT += "|usubjid|pid|mrn"
_SERIAL = "id|identifier|no|nr|num|number|code|name"
SUBJECT_NAME = re.compile(rf"({_SUBJECT})s?( ?({_SERIAL}))?")
SAMPLE_NAME = re.compile(rf"(sample|specimen|file)s?( ?({_SERIAL}))?")
ROW_NUMBER_NAME = re.compile(
    r"column \d+|unnamed \d+|(index )?level \d|idx|index|row( ?(no|nr|num|number))?|x"
)
IDENTIFIER_NAME = re.compile(
    rf"({_SUBJECT}|sample|specimen|record|row|obs|observation|file)s?( ?({_SERIAL}))?"
    r"|(.* )?(id|identifier)|id (no|number)|case (no|number)|idx|index|name|unnamed 0"
    r"|(index )?level 0"
)
TAG_NAME = re.compile(rf"(.* )?(barcode|accession)|(tube|vial)( ?({_SERIAL}))?")
SERIAL_NAME = re.compile(rf"{_SERIAL}|case|serial|{TAG_NAME.pattern}")
REMARK_NAME = re.compile(r"(.* )?(comment|remark|note|description)s?")
REPLICATE_NAME = re.compile(rf"(.* )?(rep|replicate|repeat)( ?({_SERIAL}))?")

OUTCOME_NAME = re.compile(r"(.* )?(class|classes|label|labels|target|outcome|diagnosis)")
LABEL_NAME = re.compile(
    OUTCOME_NAME.pattern + r"|(.* )?(groups?|status|condition|phenotype|type|category)"
    r"|y|dx|disease( state)?|response|(.* )?treatment|genotype|subtype"
)

BATCH = "batch|plate|run|lane|flow ?cell|chip|slide|lot|site|cent(?:er|re)|cohort|operator"
BATCH += "|instrument|sentrix|plex"
# Other words before these make a measurement or a trait: "home run", "tumour site".
_STEP = "run|scan|seq|sequencing|extraction|prep|library|assay|analysis|analytical|acquisition"
_STEP += "|injection|processing|hybridi[sz]ation|measurement|ms|lc ms|pcr|array|tmt|kit|reagent"
_PLACE = "study|clinical|collection|recruitment|recruiting|trial|source|sample"
BATCH_NAME = re.compile(
    rf"((.* )?batch|(({_STEP}|{_PLACE}) )?({BATCH}))( ?({_SERIAL}|label|group|barcode))?"
    rf"|({_STEP}|batch) (date|day)"
)
ORDER_NAME = re.compile(rf"(({_STEP}) ?)?order|injection( ({_SERIAL}))?|(.* )?date")
TRAIT_NAME = re.compile(r"sex|gender|smok\w+( status)?|age( group| years)?|bmi")
COVARIATE_NAME = re.compile("|".join(r.pattern for r in (TRAIT_NAME, BATCH_NAME, ORDER_NAME)))

_NAMED = "s?( ?(id|name|symbol|description|accession( number)?)s?)?"
# What only a matrix has in its rows. Compounds are also classified, and a German Probe is a sample.
FEATURE_NAME = re.compile(
    rf"(ensembl |entrez )?(gene|transcript|probe ?set|otu|asv|cp ?g|mi ?rna){_NAMED}|id ref"
)
VARIABLE_NAME = re.compile(
    FEATURE_NAME.pattern
    + rf"|(probe|feature|variable|metabolite|protein|compound|peak|taxon|clade){_NAMED}"
    + "|(hgnc )?symbol"
)
AXIS_NAME = re.compile(
    r"(wave ?(number|length)s?|(raman|chemical) shift|m ?z)( .*)?|ppm|nm|cm 1|2 ?theta"
)
ANNOTATION_NAME = re.compile(
    r"chr|chrom(osome)?|start|end|stop|strand|position|(gene |effective )?len(gth)?|entrez.*"
    r"|(row |average )?(m ?z|mass|rt|retention time)( min)?|(gene|transcript) ?(bio)?type|biotype"
    r"|(gene )?(symbol|description)|gene name|taxonomy|kingdom|phylum|adduct|formula"
    r"|(super |sub )?pathway|hmdb( id)?|kegg( id)?"
)
# The lines that HTSeq (with or without underscores) and STAR add to their counts, as written.
COUNT_SUMMARY = re.compile(
    r"(X?__)?(no_feature|too_low_aQual|not_aligned|alignment_not_unique)|X?__ambiguous"
    r"|N_(unmapped|multimapping|noFeature|ambiguous)"
)


def suggests(name: str, *roles: re.Pattern[str]) -> bool:
    """Whether the words of `MouseID`, `mouse_id` or `Mouse id.` fit any of the roles."""
    words = " ".join(re.findall(r"[^\W_]+", re.sub(r"([a-z])([A-Z])", r"\1 \2", name))).lower()
    return any(role.fullmatch(words) for role in roles)


class Headings:
    """Up to a million names, of which few say anything about a role."""

    def __init__(self, names: Iterable[str]) -> None:
        names = list(names)
        self.names = np.fromiter(names, object, len(names))
        self.index = pd.Index(self.names, dtype=object, copy=False)
        text = pa.array(names, pa.large_string())
        # No role's name ends in a serial number, and most variables' names do.
        self._at = np.flatnonzero(~np.asarray(pc.match_substring_regex(text, r"\d\d$")))
        text = pc.replace_substring_regex(text.take(self._at), "([a-z])([A-Z])", r"\1 \2")
        text = pc.replace_substring_regex(text, r"[^\pL\pN]+", " ")
        self._words = pc.utf8_lower(pc.utf8_trim_whitespace(text))

    def __contains__(self, name: str) -> bool:
        return name in self.index

    def at(self, name: str) -> int:
        return self.index.get_loc(name)

    def where(self, *roles: re.Pattern[str]) -> np.ndarray:
        """The positions of the names that suggest any of the roles."""
        pattern = "|".join(role.pattern for role in roles)
        return self._at[np.asarray(pc.match_substring_regex(self._words, f"^({pattern})$"))]
