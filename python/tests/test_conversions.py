import numpy as np
import pytest
import ulpscope
from ulpscope._library import in_rounding_mode

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

FP8 = ["float8_e4m3fn", "float8_e5m2", "float8_e4m3fnuz", "float8_e5m2fnuz", "float8_e8m0fnu"]


def torch_book(torch):
    return "torch" if torch.__version__ >= "2.12" else "torch@2.11"


def cast_of_torch(torch, name, spec, dtype="f32"):
    to = getattr(torch, name)
    return ulpscope.check(lambda x: x.to(to), "convert", xp=torch, dtype=dtype, to=to, spec=spec, quick=True)


def cast_of_ml_dtypes(ml_dtypes, name, spec, dtype="f32"):
    to = getattr(ml_dtypes, name)
    return ulpscope.check(lambda x: x.astype(to), "convert", xp=np, dtype=dtype, to=to, spec=spec, quick=True)


@pytest.mark.parametrize("dtype", ["f32", "f64"])
@pytest.mark.parametrize("name", ["bfloat16", *FP8])
def test_torch_passes_its_book(torch, name, dtype):
    result = cast_of_torch(torch, name, torch_book(torch), dtype)
    assert result.passed, result


@pytest.mark.parametrize("dtype", ["f32", "f64"])
@pytest.mark.parametrize("name", ["bfloat16", *FP8, "float6_e2m3fn", "float6_e3m2fn", "float4_e2m1fn"])
def test_ml_dtypes_passes_its_book(need, name, dtype):
    result = cast_of_ml_dtypes(need("ml_dtypes"), name, "ml_dtypes", dtype)
    assert result.passed, result


def test_each_fails_the_others_book_where_they_differ(torch, need):
    ml_dtypes = need("ml_dtypes")
    assert cast_of_torch(torch, "float8_e8m0fnu", "ml_dtypes").verdict == "fail"
    assert cast_of_ml_dtypes(ml_dtypes, "float8_e8m0fnu", "torch").verdict == "fail"
    assert cast_of_ml_dtypes(ml_dtypes, "float8_e4m3fn", "torch@2.12").verdict == "fail"
    assert cast_of_ml_dtypes(ml_dtypes, "float8_e4m3fn", "torch@2.11").passed
    assert cast_of_ml_dtypes(ml_dtypes, "float4_e2m1fn", "onnx").verdict == "fail"


def test_a_cast_through_f32_is_caught_quickly(torch):
    assert "rounded twice, through f32" in cast_of_torch(torch, "float8_e5m2", "cr", "f64").text


def test_a_function_with_a_narrower_result(torch):
    def gelu(x):
        return torch.nn.functional.gelu(x.double()).to(torch.bfloat16)

    result = ulpscope.assert_accurate(gelu, "gelu", xp=torch, to=torch.bfloat16, range=(0.5, 2), max_ulp=0.51)
    assert result.exhaustive
    assert result.max_ulp > 0.49


def test_narrow_and_integer_arguments(need):
    e4m3 = need("ml_dtypes").float8_e4m3fn
    assert ulpscope.assert_accurate(np.sqrt, "sqrt", dtype=e4m3, max_ulp=0.5).inputs == 256
    assert ulpscope.assert_accurate(lambda x: x.astype("float16"), "convert", xp=np, dtype="i16", to="f16").exhaustive


def test_the_callable_runs_in_the_mode():
    assert ulpscope.check(np.sqrt, "sqrt", spec="cr", rounding="up", quick=True).passed
    assert np.float32(1) + np.float32(2**-30) == 1


def test_the_callers_own_mode_comes_back():
    def check_and_add():
        assert ulpscope.check(np.sqrt, "sqrt", spec="cr", rounding="zero", range=(2, 2.001)).passed
        return np.float32(1) + np.float32(2**-30)

    assert in_rounding_mode(check_and_add, "up")() > 1


def test_a_result_of_another_type_is_never_cast():
    with pytest.raises(TypeError, match="float16"):
        ulpscope.check(lambda x: x, "convert", xp=np, to="f16", quick=True)
    with pytest.raises(ulpscope.InputError, match="saturate"):
        ulpscope.check(np.int32, "convert", xp=np, dtype="i8", to="i32", saturate=True)
