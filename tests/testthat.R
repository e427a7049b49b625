library(testthat)
library(vasc)

test_check("vasc")
