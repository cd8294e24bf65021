# Answers each line "METHOD FOLDER" on standard input by writing FOLDER/p: the class's p-values.
suppressMessages({library(limma); library(edgeR); library(sva)})
requests <- file("stdin", "r")
while (length(line <- readLines(requests, 1))) {
  method <- sub(" .*", "", line)
  folder <- sub("^\\S+ ", "", line)
  samples <- read.csv(file.path(folder, "samples.csv"), stringsAsFactors = TRUE)
  size <- file.size(file.path(folder, "X")) / 8
  X <- matrix(readBin(file.path(folder, "X"), "double", size), ncol = nrow(samples))
  design <- model.matrix(~ ., samples)
  tested <- which(attr(design, "assign") == 1)
  p <- rep(1, nrow(X))
  if (method == "edgeR") {
    kept <- filterByExpr(X, group = samples[[1]])
    counts <- estimateDisp(calcNormFactors(DGEList(X[kept, ])), design)
    p[kept] <- glmQLFTest(glmQLFit(counts, design), tested)$table$PValue
  } else {
    if (method == "sva") {
      set.seed(0)
      capture.output(found <- try(sva(X, design, design[, -tested, drop = FALSE]), silent = TRUE))
      if (is.list(found) && found$n.sv > 0) design <- cbind(design, found$sv)
    }
    p <- suppressWarnings(eBayes(lmFit(X, design))[, tested]$F.p.value)
  }
  writeBin(as.double(p), file.path(folder, "p"))
  cat("done\n")
}
