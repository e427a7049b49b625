destination: out/site
template:
  bootstrap: 5
reference:
  - title: Make a map
    contents: [vasc, print.vasc, vascControl, runVASC, VASCIntegration]
  - title: Use the model
    contents: [predict.vasc, transferLabels, scoreEmbedding]
  - title: Groups, genes and trajectories
    contents: [findGroups, rankGenes, compareConditions, inferTime]
  - title: Plot
    contents: [starts_with("plot")]
  - title: Data
    contents: [readExpression, embryoData, simulateCells]
articles:
  - title: Articles
    navbar: ~
    contents: [analysis, embryo, performance]
