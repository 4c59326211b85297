ulpscope_module(measure USES judge subject)
