"""PyTorch and JAX code is tested as it stands. Neither is needed to run the other tests."""

import math

import pytest

from derive import InputError
from derive.testing import assert_gradient, assert_implements

torch = pytest.importorskip("torch")
F, nn = torch.nn.functional, torch.nn

ATTENTION = r"softmax(Q K^T / \sqrt{d}) V", ["Q: b x n x d", "K: b x m x d", "V: b x m x e"]
NORM = r"\gamma \odot (x - \bar x) / \sqrt{mean((x - \bar x)^2) + \epsilon} + \beta"
NORM_GIVEN = ["b: batch", "x: b x d", r"\gamma, \beta: d", r"\epsilon: positive"]
NORM_ARGS = {"weight": "gamma", "bias": "beta"}
GELU = r"x \odot \Phi(x)", "x: n"
ENTROPY = r"-\frac1n \sum_i \log softmax(z_i)_{y_i}", ["Z: n x k", "y: n labels(k)"]


def failure(assertion, *args, **options):
    with pytest.raises(AssertionError) as caught:
        assertion(*args, **options)
    return str(caught.value)


def test_pytorchs_own():
    assert_implements(F.scaled_dot_product_attention, *ATTENTION, args=("Q", "K", "V"))
    assert_implements(nn.LayerNorm(5), NORM, NORM_GIVEN, args=NORM_ARGS)
    assert_implements(F.gelu, *GELU)
    assert_implements(F.cross_entropy, *ENTROPY, args=("Z", "y"))
    assert_implements(F.layer_norm, NORM, NORM_GIVEN, args=("x", ("d",), "gamma", "beta", "eps"))


def test_pytorchs_own_gradients():
    attend = F.scaled_dot_product_attention
    assert_gradient(attend, ATTENTION[0], "K", ATTENTION[1], args=("Q", "K", "V"), sizes={"b": 2})
    assert_gradient(nn.LayerNorm(5), NORM, ("x", "gamma"), NORM_GIVEN, args=NORM_ARGS)
    assert_gradient(nn.GELU(), GELU[0], "x", GELU[1])
    assert_gradient(F.cross_entropy, ENTROPY[0], "Z", ENTROPY[1], args=("Z", "y"))


@pytest.mark.parametrize(
    "attend, words",
    [
        (lambda q, k, v: (q @ k.mT).softmax(-1) @ v, "(factor)"),
        (lambda q, k, v: (q @ k.mT / q.size(-1) ** 0.5).softmax(-2) @ v, "down each column"),
        (lambda q, k, v: (q @ k.mT / v.size(-1) ** 0.5).softmax(-1) @ v, "size e in place of d"),
        (lambda q, k, v: (q @ k[:1].mT / q.size(-1) ** 0.5).softmax(-1) @ v, "batch of one"),
        (lambda q, k, v: F.scaled_dot_product_attention(q, k, v, dropout_p=0.5), "dropout"),
    ],
)
def test_slips_in_attention(attend, words):
    assert words in failure(assert_implements, attend, *ATTENTION)


class Norm(nn.Module):
    def __init__(self, spread):
        super().__init__()
        self.gamma, self.beta = nn.Parameter(torch.ones(5)), nn.Parameter(torch.zeros(5))
        self.eps, self.spread = 1e-5, spread

    def forward(self, hidden):
        centred = hidden - hidden.mean(-1, keepdim=True)
        return self.gamma * centred / self.spread(centred, self.eps) + self.beta


@pytest.mark.parametrize(
    "spread, words",
    [
        (lambda x, eps: (x.var(-1, keepdim=True) + eps).sqrt(), "d/(d − 1)"),
        (lambda x, eps: x.std(-1, correction=0, keepdim=True) + eps, "after the root"),
        (lambda x, eps: (x.var(correction=0) + eps).sqrt(), "(index)"),
    ],
)
def test_slips_in_layer_norm(spread, words):
    layer = Norm(spread)
    assert words in failure(assert_implements, layer, NORM, NORM_GIVEN)
    assert layer.gamma.tolist() == [1] * 5


@pytest.mark.parametrize(
    "gelu, words",
    [
        (lambda x: x * (1 + torch.erf(x)) / 2, "multiplied by √2"),
        (nn.GELU("tanh"), "(rounding)"),
    ],
)
def test_slips_in_gelu(gelu, words):
    assert words in failure(assert_implements, gelu, *GELU)


@pytest.mark.parametrize(
    "loss, words",
    [
        (nn.CrossEntropyLoss(reduction="sum"), "n times"),
        (lambda z, y: F.cross_entropy(z.softmax(1), y), "taken twice"),
        (lambda z, y: F.nll_loss(z.log_softmax(0), y), "down each column"),
        (lambda z, y: F.nll_loss(z.softmax(1), y), "log is left out"),
        (lambda z, y: F.nll_loss(z.softmax(1).log(), y), "underflows"),
    ],
)
def test_slips_in_cross_entropy(loss, words):
    assert words in failure(assert_implements, loss, *ENTROPY, args=("Z", "y"))


def cube(slope):
    class Cube(torch.autograd.Function):
        @staticmethod
        def forward(ctx, x):
            ctx.save_for_backward(x)
            return x**3

        @staticmethod
        def backward(ctx, upstream):
            return slope(*ctx.saved_tensors, upstream)

    return Cube


def test_a_custom_backward():
    assert_gradient(cube(lambda x, g: 3 * x**2 * g), "x^3", "x", "x: n")
    assert "2/3 times" in failure(
        assert_gradient, cube(lambda x, g: 2 * x**2 * g).apply, "x^3", "x", "x: n"
    )
    assert ".grad" in failure(assert_gradient, cube(lambda x, g: 3 * x**2), "x^3", "x", "x: scalar")


def test_a_part_that_the_backward_pass_holds_still_is_named():
    words = failure(assert_gradient, lambda x: x * x.sigmoid().detach(), "x sigmoid(x)", "x")
    assert "No gradient passes through sigmoid(x)" in words
    words = failure(assert_gradient, lambda x: x.detach().sin() + 0 * x, r"\sin x", "x", "x: n")
    assert "No gradient arrives" in words


def test_a_gradient_by_hand_is_told_from_an_objective():
    assert_gradient(lambda x: torch.cos(x), r"\sin x", "x", "x: scalar")
    assert_gradient(lambda x: torch.sin(x), r"\sin x", "x", "x: scalar")
    assert_gradient(lambda w: torch.mul(2, w), "w^T w", "w", "w: d")
    assert "1/2 times" in failure(assert_gradient, lambda w: w.detach() @ w, "w^T w", "w", "w: d")


def test_a_wrapper_that_takes_numpy_arrays_still_gets_them():
    assert_implements(lambda x: F.gelu(torch.from_numpy(x)), *GELU)


def test_a_module_lends_its_sizes():
    given = ["b: batch", "x: b x d", "W: k x d", "c: k"]
    assert_gradient(
        nn.Linear(3, 4), "W x + c", ("W", "c"), given, args={"weight": "W", "bias": "c"}
    )
    with pytest.raises(InputError, match='"weight": "W"'):
        assert_implements(nn.Linear(3, 4), "W x + c", given, args={"input": "x"})


def test_jax():
    jax = pytest.importorskip("jax")

    @jax.custom_vjp
    def sine(x):
        return jax.numpy.sin(x)

    sine.defvjp(lambda x: (jax.numpy.sin(x), x), lambda x, g: (-g * jax.numpy.cos(x),))
    options = {"sizes": {"n": 3}}
    assert_implements(lambda x: x.at[:].multiply(math.pi), r"\pi x", "x: n", **options)
    assert_gradient(jax.nn.softmax, "softmax(x)", "x", "x: n", **options)
    assert "(sign)" in failure(assert_gradient, sine, r"\sin(x)", "x", "x: n", **options)


def test_a_module_of_one_number_has_its_own_settings():
    formula = r"\begin{cases} x & \text{if~} x > 0 \\ \alpha (e^x - 1) & \text{else} \end{cases}"
    assert_implements(nn.ELU(alpha=0.5), formula, "x: scalar")
