"""The words that we know. Any other word may change a formula, and so blocks a mark.

A word missing here costs a grader a look. A word listed wrongly can cost a student marks, so add
one only if no sentence made of its class could deny a formula or do arithmetic on it.
"""

from functools import lru_cache


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


DETERMINERS = _words("a an the this that these those its their our my your each every any all some")

# The words that hold a sentence together. None of them is ever taken for a name.
GRAMMAR = DETERMINERS | _words(
    """i we you they it us me there here is are was were be been being am has have had having do
    does did can will must shall may might could would should cannot not no never nor and or but so
    thus hence therefore then because since as if when whenever where which what why how who whose
    while unless otherwise else than to of in on at by for from with without into onto via about
    after before between under within through using let get gets got gives yields equals becomes
    just simply now also finally maybe perhaps it's let's we'll we've i'm that's don't doesn't can't
    isn't didn't i.e e.g w.r.t wrt s.t assuming provided"""
)

LOOK_LIKE_PRODUCTS = _words("an as at by in my")  # as in ax + by
VERBS_AFTER_I = _words("am have had get got do don't can cannot can't")

# What leaves a formula as it is: the names of whole quantities, and the words that tell of work.
NEUTRAL = DETERMINERS | _words(
    """i we you it us me there here is are was be been being am has have having do does can will
    must and so thus hence therefore then as when where which what whose how to of in on at by for
    from with into onto via after before between under within through also now finally first next
    again above below both it's let's we'll we've i'm that's i.e w.r.t wrt respect just simply
    exactly indeed clearly obviously easily directly similarly likewise consequently namely always
    already still well very such same following final overall general generally explicit explicitly
    formally specifically precisely equivalently immediately together further furthermore moreover
    additionally accordingly eventually ultimately respectively they them itself

    answer result solution value formula expression equation form quantity number total amount
    problem question exercise part section chapter lecture note notes class homework hint theorem
    lemma definition proof rule law identity property fact condition assumption constraint claim
    method approach way case set system function model data dataset sample example point observation
    feature label target input output variable parameter weight coefficient intercept slope bias
    vector matrix matrices scalar row column entry element component dimension size shape length
    gradient derivative partial hessian jacobian objective loss cost risk error residual penalty
    likelihood prior posterior marginal joint conditional predictive density distribution pdf pmf
    cdf probability expectation expected mean average variance covariance correlation moment entropy
    divergence information estimate estimator prediction predictor fit fitted regression classifier
    optimum optimal optimizer minimum minima minimizer maximum maxima maximizer best unique global
    local stationary critical closed analytic analytical update iteration iterate algorithm descent
    ascent rate eigenvalue eigenvector determinant trace rank basis span space subspace projection
    range interval region boundary decision line plane hyperplane margin distance area volume
    antiderivative running asymptotic asymptotically improper indefinite
    integral limit series time complexity runtime count score statistic test training train
    accuracy leverage kernel layer network activation sigmoid softmax logistic linear nonlinear
    quadratic polynomial gaussian normal bernoulli binomial poisson exponential uniform multinomial
    multivariate univariate random independent iid ridge lasso ols mle map sse rss mse nll bayes
    bayesian lagrangian lagrange multiplier dual primal newton taylor fisher jensen regularized
    regularization unbiased convex concave symmetric positive definite semidefinite psd invertible
    full orthogonal diagonal real smooth differentiable desired required corresponding resulting
    given known original standard usual simple simpler compact vectorized complete whole entire
    least ordinary order chain side hand left right correct true design hat deviation overlap
    scratch work student course textbook slide page figure table plot code notation calculus algebra
    linearity symmetry independence convexity single gamma beta dirichlet laplace process choice
    equality inequality fixed binary dimensionality dimensional hidden intermediate regressor
    factorization decomposition expansion underlying shared empirical individual operator continuous
    discrete equivalent previous previously earlier preceding new differential mass family relation
    relationship specific particular similar analogous analogously estimation integration integrand
    differentiation associated respective relevant important response argument application version
    transformation representation exact necessary sufficient consequence straightforward useful
    helpful convenient conveniently naturally mathematically analytically intuition idea procedure
    trick technique reasoning reason detail context setting situation scenario interpretation
    outcome event trial mode median latent hyperparameter cluster centroid neighbor nearest margin
    convergence inference evidence partition normalization sequence recursion policy state reward
    action utility degree freedom hypothesis confidence frequentist deterministic finite singular
    euclidean frobenius inner outer unit euler kl elbo em pca svd svm knn relu book cookbook text
    reference goal criterion nice easy clear familiar famous basic main standard appropriate
    current unknown many along according
    variation variability spread proportion chance standardized correlated percentile quantile
    yes ans altogether based due datapoint observed free special
    indicator generative discriminative mathematical classification canonical precision discriminant
    noise mixture mixing natural principal dependent conjugacy categorical isotropic spherical
    orthonormal stochastic numerical geometric iterative supervised unsupervised consistent valid
    nonnegative coordinate index symbol structure formulation reconstruction evaluation conclusion
    statement analysis image augmented embedding encoding architecture neuron node graph metric
    perceptron glm gda lda qda mlp backpropagation markov chi principle perspective convenience
    clarity simplicity brevity sake lhs rhs actually essentially concretely briefly directly
    separately jointly conditionally independently identically empirically

    get got give gave yield obtain find found see saw seen show shown follow become equal arrive
    come came lead led reach conclude derive derivation compute computation calculate calculation
    evaluate solve simplify simplification reduce rewrite rewritten write written wrote express
    represent denote define use apply take taken took put make made start begin consider recall know
    notice observe mention state say said tell imply hold satisfy verify check confirm match agree
    expect prove complete finish done end turn look think believe depend grow increase decrease
    converge vanish exist occur attain achieve minimize maximize optimize differentiate integrate
    expand rearrange collect combine substitute plug insert equate cancel sense intuitive
    intuitively hope qed describe discuss explain provide present introduce specify determine
    identify recognize deduce establish demonstrate construct build produce generate predict
    estimate assign belong correspond relate refer call name indicate appear continue proceed repeat
    perform carry go look note keep remember assume meet include contain consist involve require
    allow help enable choose pick select classify marginalize generalize transform project measure
    lie treat encode implement convert decompose justify ensure draw view yield
    need count learn develop illustrate summarize list report analyze interpret capture reflect"""
)

# Harmless where they tell how the formula was found, as in "dividing by two gives …".
OPERATIONS = _words(
    """add subtract multiply divide invert inverse transpose negate negative opposite minus plus
    times twice double half halve square root log logarithm exponentiate exponent power reciprocal
    scale normalize flip sign sum product ratio difference factor term constant numerator
    denominator zero one two three second third last other remaining over out up off down move pull
    bring drop remove replace change group separate split isolate eliminate distribute norm absolute
    percent proportional premultiply operation multiplication substitution summation combination
    elimination step conjugate everything back inside outside common like"""
)

# The words of grammar that deny, doubt or compare.
DOUBTS = _words(
    """not no never nor none cannot don't doesn't can't isn't didn't but however though although
    except unless instead rather or maybe perhaps may might would should than more less most
    least"""
)

# The spellings of each unit. Beside a number, one is harmless if the problem speaks of that unit.
UNITS = _words(
    """mm/millimeter/millimeters cm/centimeter/centimeters km/kilometer/kilometers meter/meters
    inch/inches ft/foot/feet mile/miles mph oz/ounce/ounces lb/lbs/pound/pounds gram/grams
    kg/kilogram/kilograms ms/millisecond/milliseconds sec/secs/seconds mins/minute/minutes
    hr/hrs/hour/hours day/days week/weeks month/months yrs/year/years dollar/dollars
    bit/bits/entropy/information nat/nats/entropy/information"""
)

# Before a number, these make it the number of something that is referred to.
REFERENCES = _words(
    """equation eq eqn eqs formula problem question exercise part section chapter lecture theorem
    lemma definition rule step line figure fig table page slide homework hw option case example"""
)

_ENDINGS = (("ies", "y"), ("ied", "y"), ("ing", "e"), ("ed", "e"), ("ing", ""), ("ed", ""))


@lru_cache(maxsize=4096)
def _stems(word: str) -> frozenset[str]:
    word = word.removesuffix("'s")
    for british in ("ise", "ising", "isation"):
        word = word.replace(british, "iz" + british[2:]) if word.find(british) > 2 else word
    stems = {word, word.removesuffix("s"), word.removesuffix("es")}
    stems |= {word.removesuffix(end) + rest for end, rest in _ENDINGS if word.endswith(end)}
    stems |= {word.replace("ization", "ize")}
    # "plugging" doubles its last letter.
    return frozenset(stems | {stem[:-1] for stem in stems if stem[-1:] == stem[-2:-1]})


def is_in(word: str, *classes: frozenset[str]) -> bool:
    """Whether the lower-case `word`, in any of its forms, belongs to one of the classes."""
    if any(word in words or not words.isdisjoint(_stems(word)) for words in classes):
        return True
    return "-" in word and all(is_in(part, *classes) for part in word.split("-"))
