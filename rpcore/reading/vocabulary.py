"""What a column's name says of its role. Patterns match the name's words, in lower case."""

import re
from collections.abc import Iterable

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

_SUBJECT = "subject|subj|patient|participant|person|individual|donor|volunteer|animal|mouse|rat"
_SUBJECT += "|respondent|usubjid|pid|mrn|proband"
# Without "ID", these may as well be measurements: servings of fish, or prothrombin time.
_BEING = "pt|pat|case|child|infant|baby|mother|twin|student|pupil|athlete|player|speaker|user"
_BEING += "|dog|cat|cow|calf|pig|sheep|goat|horse|rabbit|monkey|bird|fish|plant|tree"
_HOUSING = "cage|litter|tank|pen|herd|household|family|(twin )?pair|stratum|matched set"
_SERIAL = "id|identifier|no|nr|num|number|code|name"
BATCH_WORDS = "batch|plate|run|lane|flow ?cell|chip|slide|lot|site|cent(?:er|re)|cohort|operator"
BATCH_WORDS += "|instrument|scanner|sentrix|plex"
_METHOD = r"[a-z]*seq|[a-z]*pcr|(lc|gc)? ?ms|nmr|[a-z]?[dr]na|elisa|olink|array|tmt|library|assay"
# Other words before those may make a measurement or a trait: "home run", "tumour site".
_STEP = f"{_METHOD}|run|scan|sequencing|extraction|prep|analysis|analytical|acquisition|imaging"
_STEP += "|injection|processing|hybridi[sz]ation|measurement|kit|reagent"
_PLACE = "study|clinical|collection|recruit[a-z]+|enrol[a-z]+|trial|test(ing)?|source|sample"
_TRAIT = "age|sex|gender|(fe)?male|race|ethnicity|bmi|body mass|(body|birth)?weight|height|waist"
_TRAIT += "|smok[a-z]+|pack ?years?|alcohol (use|intake|consumption)|menopaus[a-z]+|parity"
_TRAIT += (
    "|education|blood pressure|[sd]bp mm ?hg|systolic|diastolic|rin|rqn|dv200|pmi|post ?mortem"
)
_TRAIT += "|(storage|freezer|fasting|ischa?emi[ac]) (time|duration|years|months|days|hours)"
_TRAIT += "|(time|years|months|days) (in|of) (storage|freezer)|freeze thaws?"
_UNIT = "years?|yrs?|months|weeks|days|kg|cm|group|cat"
_NAMED = "s?( ?(id|name|symbol|description|accession( number)?)s?)?"


class Heading:
    """The headings that each kind of column goes by."""

    SUBJECT = rf"({_SUBJECT})s?( ?({_SERIAL}|key))?|({_BEING}) ?(id|key)"
    BEING = rf"({_BEING})( ?({_SERIAL}))?"
    HOUSING = rf"({_HOUSING})s?( ?({_SERIAL}))?"
    SAMPLE = rf"(sample|specimen|file)s?( ?({_SERIAL}))?"
    ROW_NUMBER = r"column \d+|unnamed \d+|(index )?level \d|idx|index|x"
    ROW_NUMBER += "|row( ?(no|nr|num|number|names?))?"
    IDENTIFIER = (
        rf"{SUBJECT}|{SAMPLE}|(record|row|obs|observation)s?( ?({_SERIAL}))?|(.* )?(id|identifier)"
        r"|(id|case) (no|number)|idx|index|name|row ?names?|unnamed 0|(index )?level 0"
    )
    TAG = rf"(.* )?(bar ?code|accession)|(tube|vial)( ?({_SERIAL}))?"
    SERIAL = rf"{_SERIAL}|case|serial|{TAG}"
    REMARK = r"(.* )?(comment|remark|note|description)s?"
    REPLICATE = rf"(.* )?(rep|replicate|repeat)( ?({_SERIAL}|instance))?"
    OCCASION = (
        r"(.* )?(visit|day|week|month|year|date|time ?(point)?|session|wave|trial|dose)( .*)?"
    )
    CODE = r".* (code|id)"
    STATISTIC = r"average|mean|median|st ?dev|std|sd"

    OUTCOME = r"(.* )?(class|classes|label|labels|target|outcome|diagnosis)"
    LABEL = (
        rf"{OUTCOME}|(.* )?(groups?|status|condition|phenotype|type|category|treatment)"
        r"|y|dx|disease( state)?|response|genotype|subtype"
    )

    BATCH = (
        rf"(.*batch(es)?|((.* )?({_STEP}) ?|({_PLACE}|{BATCH_WORDS}) )?({BATCH_WORDS}))"
        rf"( ?({_SERIAL}|label|group|barcode)| ({_METHOD}))?|({_STEP}|batch) (date|day)"
        rf"|({_PLACE}) (hospital|clinic|lab)|({_METHOD}) set"
    )
    # These are batches only if their values are codes: "batch size", "hot plate".
    BATCH_IF_CODED = (
        rf"(.* )?batch[ \d].*|.* (plate|run|lane|flow ?cell|cent(er|re))( ?({_SERIAL}))?"
        rf"|(hospital|clinic|lab|laboratory)( ?({_SERIAL}))?"
    )
    ORDER = rf"(({_STEP}) ?)?order|injection( ({_SERIAL}))?|(.* )?date( ?time)?|time ?stamp"
    CLOCK = r"((unix|epoch|elapsed|date) ?)?time( ?stamp)?( (s|sec|ms|min|h|utc))?"
    TRAIT = r"sex|gender|smok[a-z]+( status)?|age( group| years)?|bmi"
    # Any name with such a word, unless a number follows as in the genes BMI1 and age-1.
    ANY_TRAIT = rf"(.* )?({_TRAIT})({_UNIT})?( [^\d].*| \d{{2,}}.*| \d .*| \d[a-z].*)?"
    COVARIATE = f"{TRAIT}|{BATCH}|{ORDER}"

    # Only a matrix has these in its rows. Compounds are classified, and a German Probe is a sample.
    FEATURE = rf"(ensembl |entrez )?(gene|transcript|probe ?set|otu|asv|cp ?g|mi ?rna){_NAMED}"
    FEATURE += "|id ref"
    VARIABLE = rf"(probe|feature|variable|metabolite|protein|compound|peak|taxon|clade){_NAMED}"
    VARIABLE += f"|{FEATURE}|(hgnc )?symbol"
    METABOLITE = r"(metabolite|compound|chemical) (name|identification)|biochemical"
    ANALYTE = rf"((pg|eg) )?({VARIABLE}|{METABOLITE}|(assay|analyte|marker|test|parameter){_NAMED})"
    ANALYTE += "|((pg|eg) )?(protein groups?|precursor id|peptide( sequence)?|target( name)?)"
    AXIS = r"(wave ?(number|length)s?|(raman|chemical) shift|m ?z)( .*)?|ppm|nm|cm 1|2 ?theta"
    ANNOTATION = (
        r"chr|chrom(osome)?|start|end|stop|strand|position|(gene |effective )?len(gth)?|entrez.*"
        r"|(row |average )?(m ?z|mass|rt|retention time)( min)?|(gene|transcript) ?(bio)?type"
        r"|biotype|(gene )?(symbol|description)|gene name|taxonomy|kingdom|phylum|adduct|formula"
        r"|(super |sub )?pathway|hmdb( id)?|kegg( id)?|ncbi tax id"
        r"|charge|mass to charge|adduct type|taxid|mw k ?da|coverage|peptides"
        r"|base ?mean|ave expr|log2? ?(fc|cpm|fold ?change)|lfc se|(adj )?[pq] ?val(ue)?|padj|fdr"
    )


# The rows that HTSeq (with or without underscores), STAR, MetaPhlAn and HUMAnN add, as written.
SUMMARY_ROW = re.compile(
    r"(X?__)?(no_feature|too_low_aQual|not_aligned|alignment_not_unique)|X?__ambiguous"
    r"|N_(unmapped|multimapping|noFeature|ambiguous)|UNCLASSIFIED"
    r"|((READS_)?UNMAPPED|UNINTEGRATED|UNGROUPED)([|.:].*)?"
)


def suggests(name: str, *roles: str) -> bool:
    """Whether the words of `MouseID`, `mouse_id` or `Mouse id.` fit any of the roles."""
    words = " ".join(re.findall(r"[^\W_]+", re.sub(r"([a-z])([A-Z])", r"\1 \2", name))).lower()
    return any(re.fullmatch(role, words) for role in roles)


class Headings:
    """Up to a million names, of which few say anything about a role."""

    def __init__(self, names: Iterable[str]) -> None:
        names = list(names)
        self.names = np.fromiter(names, object, len(names))
        self.index = pd.Index(self.names, dtype=object, copy=False)
        text = self._text = pa.array(names, pa.large_string())
        # Most variables' names end in a serial number, and few roles' names do.
        numbered = np.asarray(pc.match_substring_regex(text, r"\d\d$"))
        dated = np.asarray(pc.match_substring_regex(text, r"(?i)^(batch|age|bmi|weight|height)"))
        self._at = np.flatnonzero(~numbered | dated)
        text = pc.replace_substring_regex(text.take(self._at), "([a-z])([A-Z])", r"\1 \2")
        text = pc.replace_substring_regex(text, r"[^\pL\pN]+", " ")
        self._words = pc.utf8_lower(pc.utf8_trim_whitespace(text))

    @property
    def are_numbers(self) -> np.ndarray:
        return np.asarray(pc.match_substring_regex(self._text, r"^-?\d+([.,]\d+)?$"))

    def __contains__(self, name: str) -> bool:
        return name in self.index

    def at(self, name: str) -> int:
        return self.index.get_loc(name)

    def spelled(self, pattern: str) -> list[str]:
        """The names that fit a pattern just as they are written."""
        fits = pc.match_substring_regex(self._text, f"^({pattern})$")
        return list(self.names[np.asarray(fits)])

    def where(self, *roles: str) -> np.ndarray:
        """The positions of the names that suggest any of the roles."""
        fits = pc.match_substring_regex(self._words, f"^({'|'.join(roles)})$")
        return self._at[np.asarray(fits)]
