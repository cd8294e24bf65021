"""The tables that counting and mass-spectrometry programs write, told by their headers."""

import re
from dataclasses import dataclass, field, replace

import numpy as np

from rpcore.data.dataset import DataError
from rpcore.data.reading.annotations import CONTAMINANT, DECOY
from rpcore.data.reading.formats.matrix import matrix_table
from rpcore.data.reading.names import find, short_names
from rpcore.data.reading.parsing.grid import NUMBER, TEXT, Grid
from rpcore.data.reading.parsing.page import Page
from rpcore.data.reading.table import Table
from rpcore.data.reading.vocabulary import Headings, Role

_HEADER_LINES = 5
_HEADER_CELLS = 200  # a program's own columns come first


@dataclass(frozen=True)
class Program:
    """How a program lays out its table. Patterns match whole headings, in any case, and also
    where R has turned their spaces into dots.

    Attributes:
        marks: headings that together tell the program.
        names: headings that may name the variables, best first.
        blocks: for each block of columns, best first, a heading with the sample's name as a group.
        own: without blocks, its own columns of numbers. All others but annotations are samples.
        zeros_are_gaps: whether it writes 0 for what it did not detect. Counts of 0 stay.
        prefixes: the reason for each beginning of a name that marks a row as no measurement.
    """

    title: str
    marks: tuple[str, ...]
    names: tuple[str, ...]
    blocks: dict[str, str] = field(default_factory=dict)
    own: str = ""
    zeros_are_gaps: bool = False
    prefixes: dict[str, str] = field(default_factory=dict)


_PROTEIN_PREFIXES = {"CON__": CONTAMINANT, "contam_": CONTAMINANT, "REV__": DECOY, "rev_": DECOY}
_MAXQUANT = Program(
    "MaxQuant",
    marks=("(Majority )?protein IDs",),
    names=("Protein IDs", "Majority protein IDs"),
    blocks={
        "LFQ intensity": "LFQ intensity (.+)",
        "Reporter intensity corrected": r"Reporter intensity corrected (\d+ .+)",
        "Reporter intensity corrected, all runs": r"Reporter intensity corrected (\d+)",
        "Reporter intensity": r"Reporter intensity (\d+ .+)",
        "Intensity": r"Intensity (?!.*___\d$)(.+)",  # a site's ___1 to ___3 are parts of its sum
        "iBAQ": "iBAQ (?!peptides$)(.+)",
        "MS/MS count": "MS/MS count (.+)",
    },
    zeros_are_gaps=True,
    prefixes=_PROTEIN_PREFIXES,
)
PROGRAMS = (
    Program("featureCounts", ("Geneid", "Chr", "Start", "End", "Strand", "Length"), ("Geneid",)),
    _MAXQUANT,
    replace(
        _MAXQUANT,
        marks=("Proteins", "Sequence|Positions within proteins"),
        names=("Sequence", "Sequence window", "Proteins"),
    ),
    Program(
        "FragPipe",
        marks=("Protein", "Protein ID", "Entry Name"),
        names=("Modified Sequence", "Peptide Sequence", "Protein ID"),
        blocks={
            "MaxLFQ Intensity": "(.+) MaxLFQ(?: Razor)? Intensity",
            "Intensity": "(?!.* (?:MaxLFQ|Unique|Total) )(.+?)(?: Razor)? Intensity",
            "Spectral Count": "(?!Combined |.* (?:Unique|Total) )(.+?)(?: Razor)? Spectral Count",
        },
        zeros_are_gaps=True,
        prefixes=_PROTEIN_PREFIXES,
    ),
    Program(
        "FragPipe's TMT-Integrator",
        marks=("Index", "MaxPepProb", "ReferenceIntensity"),
        names=("Index",),
        own="NumberPSM|MaxPepProb|ReferenceIntensity",
        prefixes=_PROTEIN_PREFIXES,
    ),
    Program(
        "DIA-NN",
        marks=(r"Protein\.Group|N\.Sequences", r"Protein\.Names|N\.Sequences", "Genes"),
        names=(r"Precursor\.Id", r"Protein\.Group", "Genes"),
        own=r"N\.(Proteotypic\.)?Sequences|Proteotypic|Precursor\.Charge|Protein\..*|Genes"
        r"|First\.Protein\.Description",
        zeros_are_gaps=True,
        prefixes=_PROTEIN_PREFIXES | {"cRAP-": CONTAMINANT, "Cont_": CONTAMINANT},
    ),
    Program(
        "MZmine",
        marks=("row m.z|mz", "row retention time|rt"),
        names=("row ID|id",),
        blocks={
            "Peak area": "(.+?) (?:filtered )?Peak area|datafile:(.+):area",
            "Peak height": "(.+?) (?:filtered )?Peak height|datafile:(.+):height",
        },
        zeros_are_gaps=True,
    ),
    Program(
        "XCMS",
        marks=("mzmin", "mzmax", "rtmin", "rtmax", "npeaks"),
        names=("name|feature.?id|Row.names", ""),
        own="(mz|rt)(med|min|max)?|npeaks|ms_level|peakidx|fold|tstat|anova|pcgroup|isotopes"
        "|metlin|log2fold|maxint|featureidx|(?-i:mean|sd)[12]|",
        zeros_are_gaps=True,
    ),
    Program("an OTU table", marks=("#OTU ?ID",), names=("#OTU ?ID",)),
)


def read_program(page: Page) -> Table | None:
    top = page.grid.columns(slice(_HEADER_CELLS))
    if top.cell(0, 0) == "N_unmapped" and len(top.places) == 4 and len(set(top.row(0))) == 2:
        raise DataError(
            "The file holds STAR's counts of one sample, for three kinds of library. Join the "
            "fitting column of every sample's file into one table, under the samples' names."
        )
    for start in range(min(_HEADER_LINES, len(top) - 1)):
        header = top.row(start)
        for program in PROGRAMS:
            recognised = all(_matches(mark, header) for mark in program.marks)
            if recognised and (table := _read(page, start, program)):
                return table
    return None


def _matches(pattern: str, header: list[str]) -> dict[int, re.Match[str]]:
    match = re.compile(pattern.replace(" ", "[ .]"), re.I).fullmatch
    return {j: found for j, name in enumerate(header) if (found := match(name))}


def _read(page: Page, start: int, program: Program) -> Table | None:
    header, body = page.grid.row(start), page.grid.rows(slice(start + 1, None))
    naming = next((j for pattern in program.names for j in _matches(pattern, header)), None)
    blocks = _blocks(program, header, body, naming)
    if not blocks:
        return None
    block = find(page.layout.block or next(iter(blocks)), list(blocks), "block of columns")
    samples = dict(zip(blocks[block], short_names(list(blocks[block].values())), strict=True))
    # A program may write further columns for each sample, such as its number of peptides.
    names = "|".join(re.escape(name).replace("\\ ", " ") for name in blocks[block].values())
    per_sample = _matches(rf"(.*( |:))?({names})(( |:).*)?", header)
    annotations = sorted(set(range(len(header))) - {naming, *per_sample, *samples})
    table = matrix_table(page, program.title, slice(start, None), samples, naming, annotations)

    notes, layout = list(table.notes), table.layout
    if block:
        layout = replace(layout, blocks=tuple(blocks), block=block)
        notes.append(f'The values are those of the columns "{block}".')
    if program.zeros_are_gaps and "count" not in block.lower() and table.grid.erase_zeros():
        notes.append(
            f"Zeros are read as gaps: {program.title} writes 0 for what it did not detect."
        )
    flagged = _flagged(program, header, body, table.headings.names) | table.flagged
    return replace(table, layout=layout, notes=notes, flagged=flagged)


def _blocks(
    program: Program, header: list[str], body: Grid, naming: int | None
) -> dict[str, dict[int, str]]:
    """The position and the name of each sample's column, for each block that the file has."""
    blocks = {
        title: {j: match[match.lastindex or 1] for j, match in _matches(pattern, header).items()}
        for title, pattern in program.blocks.items()
    }
    if not blocks:
        own = {naming, *_matches(program.own, header), *Headings(header).where(Role.ANNOTATION)}
        own.update(_samples_per_group(header, body) if "npeaks" in header else ())
        measured = np.flatnonzero(body.count(NUMBER) > body.count(TEXT))
        blocks[""] = {int(j): header[j] for j in measured if j not in own}
    return {title: columns for title, columns in blocks.items() if columns}


def _samples_per_group(header: list[str], body: Grid) -> list[int]:
    """After "npeaks", XCMS counts the samples with a peak in each group, under the group's name."""
    found, at = [], header.index("npeaks")
    for j in range(at + 1, len(header)):
        peaks, counts = body.columns(np.array([at, j])).numbers.T
        if not ((counts <= peaks) & (counts % 1 == 0)).all():
            break
        found.append(j)
    return found


def _flagged(program: Program, header: list[str], body: Grid, names: np.ndarray) -> dict[str, str]:
    flagged = {}
    for j in _matches("Protein( IDs| Group)?|Majority protein IDs|Index", header):
        for name, protein in zip(names, body.column(j), strict=True):
            for prefix in filter(protein.startswith, program.prefixes):
                flagged[name] = program.prefixes[prefix]
    return flagged
