"""What instruments, programs and repositories write."""

import numpy as np
import pandas as pd
import pytest

from rpcore.data.dataset import DataError
from rpcore.data.reading import load_table, read_samples, read_table


def tabbed(*parts):
    return pd.concat(parts, axis=1).to_csv(sep="\t", index=False)


def about(counts, **columns):
    return pd.DataFrame(columns, counts.index)


def block(counts, heading):
    return counts.rename(columns=heading.format)


def feature_counts(c):
    place = about(c, Geneid=c.index, Chr="1", Start=5, End=99, Strand=list("+-") * 5, Length=95)
    return "# Program:featureCounts\n" + tabbed(place, block(c, "/lab/{}Aligned.out.bam"))


def maxquant(c):
    names = about(c, **{"Protein IDs": c.index, "Gene names": c.index.str.upper(), "Intensity": 7})
    blocks = block(c % 7, "Peptides {}"), block(3 * c, "Intensity {}"), block(c, "LFQ intensity {}")
    return tabbed(names, *blocks, about(c, Reverse="", id=range(10)))


def fragpipe(c):
    names = {"Protein": "sp|" + c.index, "Protein ID": c.index, "Entry Name": "X_HUMAN"}
    names |= {"Gene": c.index.str.upper(), "Combined Spectral Count": 9}
    blocks = [block(3 * c, f"{{}} {b}") for b in ("Unique Spectral Count", "Intensity")]
    return tabbed(about(c, **names), *blocks, block(c, "{} MaxLFQ Intensity"))


def old_fragpipe(c):
    names = {"Protein": "sp|" + c.index, "Protein ID": c.index, "Entry Name": "X_HUMAN"}
    blocks = [block(3 * c, f"{{}} {b}") for b in ("Total Intensity", "Razor Spectral Count")]
    return tabbed(about(c, **names), *blocks, block(c, "{} Razor Intensity"))


def tmt_integrator(c):
    return tabbed(about(c, Index=c.index, NumberPSM=4, MaxPepProb=0.9, ReferenceIntensity=21.5), c)


def maxquant_saved_by_r(c):
    return maxquant(c).replace(" ", ".")


def diann_genes(c):
    return tabbed(about(c, **{"Genes": c.index, "N.Sequences": 3}), block(c, "/ms/{}.raw.dia"))


def diann(c):
    names = {"Protein.Group": c.index, "Protein.Names": "X", "Genes": c.index.str.upper()}
    return tabbed(about(c, **names, **{"N.Sequences": 3}), block(c, "D:\\runs\\{}.raw"))


def mzmine(c):
    names = about(c, **{"row ID": c.index, "row m/z": 150.5, "row retention time": 2.25})
    return tabbed(names, block(2 * c, "{}.mzML Peak height"), block(c, "{}.mzML Peak area"))


def mzmine_3(c):
    names = about(c, id=c.index, area=5.5, rt=2.25, mz=150.5)
    names["compound_db_identity:compound_name"] = "urea"
    return tabbed(names, block(c, "datafile:{}.mzML:area"), block(c, "datafile:{}.mzML:rt"))


def xcms(c):
    peak = about(c, mzmed=150.5, mzmin=150, mzmax=151, rtmed=2.25, rtmin=2, rtmax=3, npeaks=6)
    return pd.concat([peak.assign(KO=3, WT=2), c], axis=1).to_csv()


def otu_table(c):
    lineage = about(c, taxonomy="k__Bacteria; g__Blautia; s__producta")
    return "# Constructed from biom file\n" + tabbed(about(c, **{"#OTU ID": c.index}), c, lineage)


def htseq(c):
    return c.to_csv(sep="\t") + "".join(
        n + "\t5" * 6 + "\n" for n in ("__no_feature", "__ambiguous")
    )


def star(c):
    summary = c[:2].set_axis(["N_unmapped", "N_noFeature"])
    return pd.concat([summary, c]).to_csv(sep="\t", index_label="gene")


def metaphlan(c):
    table = pd.concat([c[:1].set_axis(["UNCLASSIFIED"]), c])
    return "#mpa_vJan21\n" + block(table, "{}_profile").to_csv(sep="\t", index_label="clade_name")


def humann(c):
    table = pd.concat([c[:3].set_axis(["UNMAPPED", "UNINTEGRATED", "UNINTEGRATED|g__X"]), c])
    return block(table, "{}_Abundance").to_csv(sep="\t", index_label="# Pathway")


def with_statistics(c):
    return tabbed(about(c, gene=c.index), c, about(c, baseMean=9.5, log2FoldChange=1.5, padj=0.2))


def annotated(c):
    kinds = about(c, symbol=c.index.str.upper(), biotype=["coding", "lncRNA"] * 5)
    return tabbed(about(c, gene_id=c.index), kinds, c)


PEAK = "m/z 150.5000 at 2.25"
WRITERS = {
    feature_counts: (None, False),
    maxquant: ("G0", True),
    fragpipe: ("G0", True),
    diann: ("G0", True),
    mzmine: (PEAK, True),
    old_fragpipe: ("sp|g0", True),
    tmt_integrator: (None, False),
    maxquant_saved_by_r: ("G0", True),
    diann_genes: (None, True),
    mzmine_3: ("urea", True),
    metaphlan: (None, False),
    humann: (None, False),
    with_statistics: (None, False),
    xcms: (PEAK, True),
    otu_table: ("Blautia producta", False),
    htseq: (None, False),
    star: (None, False),
    annotated: ("G0", False),
}


@pytest.mark.parametrize("write", WRITERS)
def test_output_of_programs(write, counts, design, upload):
    full_name, zeros_are_gaps = WRITERS[write]
    counts.iloc[3, 2] = 0
    file = upload(write(counts))
    data = read_table(file, "group", design)
    expected = counts.T.replace(0, np.nan) if zeros_are_gaps else counts.T
    assert (list(data.X.index), list(data.X)) == (list(counts), list(counts.index))
    assert list(data.y) == list("aaabbb")
    np.testing.assert_array_equal(data.X, expected)
    np.testing.assert_array_equal(read_samples(file, counts.index), expected)
    assert data.variables.get("full name", {"g0": None})["g0"] == full_name
    with pytest.raises(DataError, match="Add a sample sheet"):
        read_table(file)


def test_unknown_is_a_summary_only_among_taxa(counts, design):
    for prefix, kept in ("k__", 9), ("m", 10):
        table = counts.set_axis(["UNKNOWN", *(prefix + counts.index[1:])])
        assert read_table(table, "group", design).X.shape == (6, kept)


def test_star_counts_of_one_sample(counts, upload):
    text = "N_unmapped\t5\t5\t5\n" + counts.iloc[:, :3].to_csv(sep="\t", header=False)
    with pytest.raises(DataError, match="one sample"):
        read_table(upload(text))


def test_blocks_can_be_changed(counts, design, upload):
    file = upload(maxquant(counts))
    layout = load_table(file).layout
    assert (layout.format, layout.blocks) == ("MaxQuant", ("LFQ intensity", "Intensity"))
    data = read_table(file, "group", design, block="Intensity")
    np.testing.assert_array_equal(data.X, 3 * counts.T)
    assert list(data.variables) == ["full name", "Gene names", "Intensity", "id"]
    with pytest.raises(DataError, match='"LFQ intensity"'):
        load_table(file, block="iBAQ")


def test_flagged_proteins_are_left_out(counts, design, upload, workbook):
    names = ["CON__1", "REV__2", *counts.index[2:]]
    flags = {"Only identified by site": ["", "", "+"] + [""] * 7}
    frame = about(counts, **{"Protein IDs": names}, **flags).join(block(counts, "iBAQ {}"))
    for file in upload(frame), workbook(data=frame):
        data = read_table(file, "group", design)
        assert list(data.X) == names[3:]
        assert data.left_out["g2"] == "identified only by site"
        assert data.samples.shape == (6, 0)


def series_matrix(counts, rows):
    def line(key, cells):
        return "\t".join([key, *(f'"{cell}"' for cell in cells)]) + "\n"

    text = '!Series_title\t"A study"\n\n' + line("!Sample_title", "uvwxyz")
    text += line("!Sample_contact_city", ["Bern"] * 6)
    # The first sample has no age, so its disease moves up.
    text += line("!Sample_characteristics_ch1", ["disease: a", *(f"age: 3{i}" for i in range(5))])
    text += line("!Sample_characteristics_ch1", ["", *(f"disease: {c}" for c in "aabbb")])
    table = counts[:rows].to_csv(sep="\t", index_label="ID_REF")
    return f"{text}!series_matrix_table_begin\n{table}!series_matrix_table_end\n"


def test_series_matrix_as_table_or_as_sheet(counts, upload):
    whole, bare = (upload(series_matrix(counts, rows)) for rows in (10, 0))
    for data in read_table(whole), read_table(upload(counts.to_csv()), labels_from=bare):
        assert (data.label, list(data.y)) == ("disease", list("aaabbb"))
        assert list(data.samples) == ["age", "title"]
        np.testing.assert_array_equal(data.samples["age"], [np.nan, 30, 31, 32, 33, 34])
        np.testing.assert_array_equal(data.X, counts.T)
    with pytest.raises(DataError, match="no values"):
        read_table(bare)
    with pytest.raises(DataError, match="cut short"):
        read_table(upload(whole.data[:-40]))


def test_lefse_metadata_rows(counts, upload):
    head = "class,a,a,a,b,b,b\nweight,61,70,55,81,77,64\nsubject_id,u,v,w,x,y,z\n"
    data = read_table(upload(head + counts.to_csv(header=False)))
    assert (list(data.X), list(data.X.index)) == (list(counts.index), list("uvwxyz"))
    assert list(data.samples["weight"]) == [61, 70, 55, 81, 77, 64]


def test_gct_metadata_rows(counts, upload):
    head = "#1.3\n10\t6\t0\t2\n" + counts[:0].to_csv(sep="\t", index_label="id")
    head += "kind\t0\t0\t0\t1\t1\t1\npurity\t.1\t.5\t.3\t.9\t.2\t.4\n"
    data = read_table(upload(head + counts.to_csv(sep="\t", header=False)))
    assert (data.label, list(data.X), list(data.samples)) == (
        "kind",
        list(counts.index),
        ["purity"],
    )


def test_cls_with_two_readings(counts, upload):
    file, cls = upload(counts.to_csv(index_label="gene")), upload("6 2 1\n# u v\n1 1 0 0 0 0\n")
    with pytest.raises(DataError, match=r"GSEA.*GenePattern"):
        read_table(file, labels_from=cls)
    assert "".join(read_table(file, labels_from=cls, cls_order="appearance").y) == "uuvvvv"
    assert "".join(read_table(file, labels_from=cls, cls_order="codes").y) == "vvuuuu"


@pytest.mark.parametrize("types", ["s\tc\tc\tc\td", "string\tcontinuous\tc\tc\till well"])
def test_orange_roles(types, clean, upload):
    head, body = clean.rename(columns={"status": "k"}).to_csv(sep="\t", index=False).split("\n", 1)
    data = read_table(upload(f"{head}\n{types}\nmeta\t\tignore\tm\tclass\n{body}"))
    assert (data.label, data.X.shape, list(data.samples)) == ("k", (12, 1), ["c"])
    assert read_table(upload(f"{head}\n{types}\n\t\t\t\t\n{body}")).X.shape == (12, 3)


def test_orange_roles_before_the_names(clean, upload):
    frame = clean.set_axis(["mS#id", "C#a", "i#b", "S#c", "cD#k"], axis=1).assign(
        group=[1, 2, 3] * 4
    )
    data = read_table(upload(frame))
    assert (data.label, list(data.X), list(data.samples)) == ("k", ["a", "group"], ["c"])
    numbered = clean.rename(columns={"a": "C#1", "b": "T#1"})
    assert list(read_table(upload(numbered)).X) == ["C#1", "T#1", "c"]


@pytest.mark.parametrize("ending", [",{2}", ", {0.5} % twice", " % it's checked"])
def test_arff_weights_and_comments(ending, clean, upload, same):
    head = "@relation r\n" + "".join(f"@attribute {name} x\n" for name in clean) + "@data\n"
    rows = clean.to_csv(index=False, header=False).replace("\n", ending + "\n")
    same(read_table(upload(head + rows)))
    assert read_table(upload(head + rows.replace("ill", "'5% ill'"))).y[0] == "5% ill"


@pytest.mark.parametrize("corner", ["Wavenumber (cm-1)", "x"])
@pytest.mark.parametrize("step", [1, -1])
def test_spectra_in_columns(corner, step, upload):
    values = np.random.default_rng(0).random((20, 6)).round(4)
    names = [f"{kind}_{i}" for kind in ("ctrl", "case") for i in (1, 2, 3)]
    frame = pd.DataFrame(values, np.arange(4000.0, 3960, -2), names)
    data = read_table(upload(frame.reset_index(names=corner).iloc[:, ::step]))
    assert (data.X.columns[0], list(data.y[::step])) == ("4000.0", ["ctrl"] * 3 + ["case"] * 3)
    np.testing.assert_array_equal(data.X, values.T[::step])


def test_total_under_a_matrix_is_no_variable(counts, design):
    counts.loc["MAX"] = counts.iloc[0] + 1
    data = read_table(pd.concat([counts, counts[:-1].sum().to_frame("Total").T]), "group", design)
    assert list(data.X) == list(counts.index)


def test_few_samples_follow_the_classes_by_chance(design, counts, upload):
    values = np.random.default_rng(0).integers(0, 2, (300, 6))
    frame = pd.DataFrame(values, columns=counts.columns).rename("g{}".format)
    data = read_table(upload(frame.to_csv(index_label="gene")), "group", design)
    assert data.X.shape[1] == (values.std(axis=1) > 0).sum()
    assert "perfectly" not in " ".join(data.notes)


def test_variables_are_described_by_a_sheet_or_a_file(clean, workbook, upload):
    peaks = pd.DataFrame({"Idx": [1, 2, 3], "Name": list("CAB"), "Label": ["urea", "citrate", ""]})
    for data in (
        read_table(workbook(data=clean, peaks=peaks)),
        read_table(upload(clean), variables_from=upload(peaks)),
    ):
        assert data.variables["full name"].dropna().to_dict() == {"a": "citrate", "c": "urea"}
    with pytest.raises(DataError, match="names the variables"):
        read_table(upload(clean), variables_from=upload("name,unit\nx,mg\ny,kg\n"))


@pytest.mark.parametrize("label", [None, "status"])
def test_labels_on_another_sheet(label, clean, workbook, same):
    file = workbook(data=clean.drop(columns="status"), samples=clean[["id", "status"]][::-1])
    same(read_table(file, label))


@pytest.mark.parametrize("naming", ["Sequence", "Sequence window", "Name"])
def test_flagged_peptides_and_sites_are_left_out(naming, counts, design, upload):
    own = {naming: counts.index} | ({} if naming == "Name" else {"Proteins": "P1"})
    parts = [block(counts, "Intensity {}")]
    if naming == "Sequence window":
        own["Positions within proteins"] = 7
        parts.append(block(counts // 2, "Intensity {}___1"))
    flags = {"Reverse": ["+"] + [""] * 9, "Potential contaminant": [""] * 9 + ["+"]}
    data = read_table(
        upload(tabbed(about(counts, **own), *parts, about(counts, **flags))), None, design
    )
    np.testing.assert_array_equal(data.X, counts.T.iloc[:, 1:9])
    assert (data.left_out["g0"], data.left_out["g9"]) == ("reverse or decoy hit", "contaminant")
