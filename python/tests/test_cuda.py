import pytest
import ulpscope


def test_torch_exp_has_the_error_of_cudas_expf(cuda_torch):
    result = ulpscope.assert_accurate(cuda_torch.exp, "exp", device="cuda", max_ulp=2)
    assert (result.inputs, result.row["judge"]) == (2**32, "device")
    assert (round(result.max_ulp, 5), result.worst_input) == (1.93099, (float.fromhex("-0x1.bcc73p+3"),))


@pytest.mark.parametrize("dtype", ["f16", "bf16", "f32", "f64"])
def test_both_judges_and_the_cpu_agree(cuda_torch, dtype):
    def function(x, y, z):
        return x * y + z

    options = {"xp": cuda_torch, "dtype": dtype, "samples": 2**21, "range": [(1, 2)] * 3, "max_ulp": 0.75}
    places = ({"device": "cuda", "judge": "device"}, {"device": "cuda", "judge": "host"}, {"device": "cpu"})
    results = [ulpscope.check(function, "x * y + z", **options, **place) for place in places]
    assert len({(result.failures, result.max_ulp) for result in results}) == 1
    assert results[0].failures > 0


def test_one_wrong_result_on_a_slow_stream_of_its_own_is_found(cuda_torch):
    torch = cuda_torch
    stream = torch.cuda.Stream()

    def function(x):
        with torch.cuda.stream(stream):
            torch.cuda._sleep(2_000_000)
            return torch.where(x == 1234.5, x, -x)

    result = ulpscope.check(function, "-x", xp=torch, device="cuda", max_ulp=0)
    assert result.failing_input == (1234.5,)
    assert result.failures == 1


@pytest.mark.parametrize("skew", [0, 1])
def test_a_function_may_write_every_call_to_the_same_array(cuda_torch, skew):
    torch = cuda_torch
    out = torch.empty(2**26 + 1, device="cuda")

    def function(x):
        return torch.neg(torch.where(x == 1234.5, -x, x), out=out[skew : skew + len(x)])

    result = ulpscope.check(function, "-x", xp=torch, device="cuda", max_ulp=0)
    assert (result.failures, result.failing_input) == (1, (1234.5,))
    comparison = ulpscope.compare(function, lambda x: torch.neg(x, out=out[: len(x)]), "-x", xp=torch, device="cuda")
    assert comparison.differences == 1


def test_a_function_may_return_its_argument(cuda_torch):
    assert ulpscope.assert_accurate(lambda x: x.neg_(), "-x", xp=cuda_torch, device="cuda", max_ulp=0).exhaustive


@pytest.mark.parametrize("dtype", ["f32", "f64"])
def test_it_holds_under_2_gib_and_gives_all_back(cuda_torch, dtype):
    torch = cuda_torch
    free = []

    def function(x):
        free.append(torch.cuda.mem_get_info()[0])
        return torch.exp(x)

    def free_now():
        torch.cuda.empty_cache()
        return torch.cuda.mem_get_info()[0]

    # The first check loads kernels, which stay.
    ulpscope.check(torch.exp, "exp", device="cuda", dtype=dtype)
    before = free_now()
    ulpscope.check(function, "exp", xp=torch, device="cuda", dtype=dtype)
    assert 2**28 < before - min(free) < 2**31
    assert before - free_now() < 2**24


def test_a_gradient_and_a_compiled_function(cuda_torch):
    torch = cuda_torch
    assert "vanishes" in ulpscope.check(torch.tanh, "tanh", device="cuda", grad=True, max_ulp=4).text
    comparison = ulpscope.compare(
        torch.sqrt, torch.compile(lambda x: x.sqrt() * (1 + 2**-23)), "sqrt", device="cuda", range=(1, 4), max_ulp=0.5
    )
    assert comparison.differences == 2**24 + 1
    assert [result.verdict for result in comparison.results] == ["pass", "fail"]


def test_an_early_infinity_is_diagnosed(cuda_torch):
    result = ulpscope.check(cuda_torch.special.i0, "cyl_bessel_i0", device="cuda", finite=True, max_ulp=100)
    assert "infinity for finite results above x = 88.72" in result.text


def test_one_wrong_result_in_a_triton_kernel_is_named(cuda_torch, need):
    triton = need("triton")
    global tl
    tl = need("triton.language")

    @triton.jit
    def kernel(x, out, count):
        at = tl.program_id(0) * 1024 + tl.arange(0, 1024)
        given = tl.load(x + at, at < count)
        tl.store(out + at, tl.where(given == 12.375, 237000.0, tl.exp(given)), at < count)

    def function(x):
        out = cuda_torch.empty_like(x)
        kernel[(triton.cdiv(len(x), 1024),)](x, out, len(x))
        return out

    result = ulpscope.check(function, "exp", xp=cuda_torch, device="cuda", range=(-80, 88.5), max_ulp=70)
    assert (result.failures, result.failing_input) == (1, (12.375,))


def test_cupy_and_a_numba_kernel(cuda_torch, need, monkeypatch):
    # Some versions of Numba still ask for a name that NumPy 2.5 has dropped.
    monkeypatch.setattr(need("numpy"), "row_stack", lambda arrays: need("numpy").vstack(arrays), raising=False)
    cupy, cuda = need("cupy"), need("numba.cuda")
    assert ulpscope.assert_accurate(cupy.negative, "-x", max_ulp=0, ftz=True).exhaustive

    @cuda.jit
    def kernel(x, out):
        at = cuda.blockIdx.x * 256 + cuda.threadIdx.x
        if at < len(x):
            out[at] = x[at] * x[at]

    def function(x):
        out = cupy.empty_like(x)
        kernel[(len(x) + 255) // 256, 256](x, out)
        return out

    assert ulpscope.assert_accurate(function, "x^2", xp=cupy, max_ulp=0.5).exhaustive


def test_jax(cuda_torch, jax):
    result = ulpscope.check(jax.numpy.exp, "exp", device="cuda", range=(-80, 80))
    assert (result.row["judge"], round(result.max_ulp, 2)) == ("device", 1.93)
