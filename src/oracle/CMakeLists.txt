ulpscope_module(oracle
  USES os
  PRIVATELY ulpscope_exact_arithmetic)
