ulpscope_module(runtime
  USES ir os
  PRIVATELY ${CMAKE_DL_LIBS})
