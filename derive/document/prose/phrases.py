"""The phrases that we know, as patterns. They are compiled when first used.

Those for roles are matched against lower-case wording, in which § stands for an equation, ¤ for a
lone name and ¶ for any other formula.
"""

F = "[§¤¶]"

# What is said of a formula, and is known to be harmless
# ------------------------------------------------------

# What signs and commands between formulas say.
SPOKEN = {
    r"\\(?:Rightarrow|implies|Longrightarrow|therefore|Leftrightarrow|iff|Longleftrightarrow"
    r"|(?:long)?rightarrow|to)\b|<?=+>|-+>|[⇒⟹∴⇔⟺→]|所以|因此|于是|从而|故|即|则|[可解]?得": " so ",
    r"\\(?:because|Leftarrow|Longleftarrow|impliedby)\b|[∵⇐]|因为": " since ",
    r"\\forall\b|∀": " for all ",
    r"\\(?:eq|c|auto)?ref\{[^{}]*\}": " equation ",
    "其中": " where ",
}
ABBREVIATION = r"\b(?:i\.e|e\.g|w\.r\.t|s\.t|i\.i\.d|eqn?s?|fig|cf|vs)\."
# Names of whole quantities, though one of their words is an operation.
COMPOUND = (
    r"\b(?:negative )?log[ -](?:likelihood|posterior|loss|odds|probability|density)"
    r"|\b(?:residual )?sum of squared?s?|\bleast[ -]squares?|\bsquared (?=error|loss|residual)"
    r"|\b(?:second|first)[ -](?=derivative|order|moment|partial)|\bcross[ -]entropy"
    r"|\b(?:chi|r)[ -]squared?"
    r"|\b(?:does|do|is|are)(?: not|n't) (?=depend|exist|grow|vanish|convex|unique|invertible)"
    r"|\bnegative(?= (?:complete )?(?:data )?log)|(?<=s)'|\b\w+'s(?= (?:law|rule|theorem))"
    r"|\bone (?=can|gets|obtains|finds|has|sees)|(?<=\bwe )could (?=see|get|have|find|conclude)"
    r"|\bsemi-|(?<=the )(?:sum|product|ratio|difference|norm)(?= is\b)"
)
_ADVERBS = r"(?: (?:just|simply|then|thus|hence|therefore|now|also|finally|exactly|again|still))*"
_VERB = rf"\b(?:we|i|one|you)(?:'ll|'ve)?{_ADVERBS}(?: can| will| must)?{_ADVERBS}"
_GETTING = (
    rf"(?:{_VERB}|\bto|\band)(?: easily)? (?:get|got|obtain|obtained|have|find|found|see|arrive at"
    r"|conclude|derive|reach|end up with|(?:are|am) left with|write)"
    r"|\b(?:gives?|giving|yields?|yielding|leaves|leaving|implies|means|shows|tells)(?: us)?"
    r"|\b(?:leads?|leading) to|\bresult(?:s|ing) in|\bit follows|\bturns into"
    r"|\b(?:observe|note|see)(?= that)"
)
# The last words before a formula that is put forward.
CUE = (
    rf"(?:{_GETTING}|\b(?:is|are|be|it's|equals?|becomes?|reads|think|namely|i\.e|as follows"
    r"|would be|takes|costs|requires|in total|(?:comes|works|turns) out to(?: be)?"
    r"|(?:given|defined) (?:by|as)|(?:equal|equivalent|simplif\w+|reduces?|evaluates?|comes) to"
    r"|(?:(?:re)?written|expressed|computed|calculated|obtained|derived|simplified) as"
    rf"|(?:value|total) of|(?:like )?the following|then|now|finally|answer))(?: that)?{_ADVERBS}"
    r"(?: about| around| approximately| roughly)?[ :,]*$|^(?:about|approximately|roughly)$"
)
# It tells how the formula was found, and ends where the outcome is announced.
METHOD = (
    rf"(?:^|(?<=[,;:(])) ?(?:(?:and|now|then|next|finally|first|again),? )*"
    rf"(?:(?:by|after|upon|from|if we|when we|we|let us|let's|to|using)\b"
    r"|[a-z]{2,}ing\b|(?:take|set|solve"
    rf"|divide|multiply|expand|apply|plug|substitute)\b)"
    rf".*?(?={_GETTING}|[,:] ?$|, (?:the|it|our|my)\b)"
)
METHOD_VERB = (
    r"^[ ,]*(?:(?:and|now|then|next|finally|first|again|by|after|upon"
    r"|if|when|we|let us|let's|can|to),? )*(\S+)"
)
# A phrase that a whole clause of the writer's own follows, as in "for neatness, we write".
PREAMBLE = (
    r"^(?:for|in|on|at|with|we|i|since|because|as)\b"
    rf".*(?:[,;]|\bso that|\band) (?={_VERB} |it follows)"
)
# A reason may hold any words, since it does not change what it is a reason for.
REASON = r"\b(?:because|since|due to|as(?! (?:follows|the|an?|\W))(?= \S+ \S))\b"
FREE_REASON = rf"{REASON}(?:(?!\b(?:but|though|although|except|then|we get|we have)\b)[^,;:()])*"
CLOSED_REASON = rf"{FREE_REASON}(?=[,;:)]| then| we )"
# Once a later sentence has said something harmless, its reason may run on to the end.
COMMENT = (
    rf"(?:(?<=[a-z,] ){REASON}|\b(?:sense|intuitive):|^(?:because|since)\b(?=[^,]*$))"
    r"(?:(?!\b(?:but|though|although|except|however|yet|so|should|must)\b).)*"
)
HOW = r"(?:by|from|using|\w+ing)\b"
MEANS = r"[ ,(]*(?:by [a-z]+ing|using|via)\b[^§¤¶]*$"
UNFINISHED = r"\b(?:of|to|in|by|from|for|that|find)$"
# What comes before one of these is a reason for what follows, or is given up for it.
TURN = (
    r".*\b(?:so(?! that)|thus|hence|therefore|(?<=[,§¤¶] )but|but(?= \w)"
    r"|however|instead(?! of))\b,?(?<!\bis thus)"
)
# What a clause after a formula may open with. The rest of its words must be neutral.
OPENING = (
    rf"(?:(?:which|where|so|thus|hence|therefore|then|this|it|it's|i\.e|note|as|by|using|from|that"
    rf"|if|when|whenever|provided|assuming|given that|such that|of them|i think|i believe|i hope"
    rf"|qed|for (?:all|each|every|any)|(?:is|are) (?:the|our|my|an?)"
    r"|and (?:the|so|thus|hence|we|it|this)|gives|yields|we|respectively)\b"
    r"|(?:time|space|operations|in total|overall)$"
    rf"|(?:and|or|with|for|at|attained at|not|i\.e)? ?{F}|(?:and|or)$)"
)
# An equation is a whole claim, so its sentence may go on to describe it: "w = 0 is optimal".
DESCRIBING = r"(?:is|are|satisfies|minimi[sz]es|maximi[sz]es|solves|holds)\b"
# Words that only tie one formula to another, whose own role says what the tie means.
LINKING = rf"\b(?:or|not) {F}|^(?:or|if|whenever|provided|assuming)\b"
LEADING_LINK = r"\b(?:if|when|whenever|let|letting)\b(?! we\b| us\b)|\bor(?: maybe| perhaps)?\b"
ROUGHLY = rf"(?:about|approximately|roughly|or) {F}"
FILLER = r", (?:again|as before|of course),"
# "where r is the residual" may hold any words, since it speaks of another formula.
GLOSS = rf"(?:where|with|here|and) {F}(?: and {F})* +(?:is|are|denotes?|being)\b"
# It gives the answer in words, and so may replace a formula.
ANSWER_IN_WORDS = (
    r"\b(?:answer|result|solution) (?:is|are)\b"
    rf"(?! correct| right| unique| (?:\w+ )?intuitive|[^.]*{F})"
)
BACK = r"\b(?:this|that|it|these|those|which|above|answer|result)\b"
POINTS_AHEAD = r"\b(?:following|follows|below|next|here)\b"

# How a formula is joined to the one before it
# --------------------------------------------

LISTING = r"[ ,;]*(?:and[ ,]*)?"
ALTERNATIVE = r"[ ,;(]*(?:or(?: equivalently)?|equivalently|i\.e|that is)[ ,]*"
HEDGE = r"\b(?:or|maybe|perhaps|alternatively)\b\W*(?:\w+\W+){,2}$"
CONNECTING = (
    r"(?:\W|\b(?:so|thus|hence|therefore|then|finally|and|which|this|that|is|we|get|have|obtain"
    r"|gives|yields|becomes|simplif\w+|reduces|to|further|i\.e)\b)*"
)
CONCLUDING = (
    rf"{_GETTING}|\b(?:so|thus|hence|therefore|then|finally|becomes|answer|simplif\w+|instead)\b"
)
DECLARING = r"\b(?:final (?:answer|result)(?: is)?|answer is)[ :]*$"
SUBJECT = r"\bthe ((?:(?!the )[a-z-]+ ){1,4})(?:is|are|equals)[ :]*$"

# Roles other than being put forward. A gap here only leaves a formula unclear.
# -----------------------------------------------------------------------------

NAMING = (
    rf"\b(?:let(?:ting)?|define|denote|put|where|(?<!left )(?<!up )with|here"
    r"|(?<!can )(?<!ly )write|call|recall|know)(?: that)?[ :]*$"
    rf"|\b(?:let|where|write|define|denote|use) (?:the [a-z -]{{1,30}})?{F}"
    r" (?:for|as|by|be|is|denotes?|to be)(?: the [a-z -]{1,30})? ?$"
    r"|\bwhere,? again,?$"
)
REMARKING = (
    rf"(?:{REASON}|\b(?:as|by|using|used?|recall|check(?:ed|ing)?|assuming|provided|for (?:all|each"
    rf"|every|any)|shape|size|dimensions?|setting|solving|from|respect to|w\.r\.t)\b)[^,:]*$"
    r"|\((?:about|approximately|roughly)$"
)
SUPPOSING = (
    r"\b(?:if|when|whenever)\b(?! we\b)|\b(?:for|at) (?:§|$)|\b(?:would|without|unless|suppose"
    r"|compared?|comparison|in the (?:\w+ )?(?:limit|case)|for example|in particular)\b"
)
CONDITION = r"\b(?:if|when|whenever|unless|at|for)$"
SPECIALISING = r"\b(?:if(?: we (?:let|set|take|choose))?|letting|when|case(?: where| that)?)$"
NEARLY = (
    r"(?:\b(?:about|approx(?:imately)?|roughly|around|nearly|almost|(?:very )?close to)(?: an?)?)$"
)
_APPOSED = (
    r"\b(?:ha(?:ve|s|ving)|with|for|gives?(?: us)?|gets?|needs?|achieves?)"
    r" (?:an? )?(?:(?:running|time|space|total|sample) )?"
    r"(?:time|runtime|complexity|cost|total|size|value|margin|probability) of"
)
# An order of growth after other words may be that of one step.
WHOLE_COST = r"\b(?:(?:complexity|time|runtime|cost|total) (?:is|of)|there are)$"
# What stands between a noun and its value.
VALUE_CUE = (
    r"(?:^|\b(?:is|are|was|were|be|equals?|equal to|get|got|gives|is an?|from|between)"
    rf"|[:=]|¶ (?:to|and)|{_APPOSED})$"
)
STATING = rf"{CUE}|\b(?:(?:converg|tend|go)e?s to|approaches|stays|remains|{_APPOSED})$"
NEW_CLAUSE = r"[,;:(]|\b(?:so|thus|hence|therefore|then|and|is|are)\b"
BEST = (
    r"\b(?:m(?:in|ax)im(?:um|al|i[sz]e[sd]?)|optim(?:um|al)|largest|greatest|smallest|highest|lowest|peaks?)\b"
    r"[^,;]*\b(?:at|when)$"
)
LOCATING = r"\b(?:occurs|attained|achieved|reached|is|m(?:in|ax)imi[sz]ed) (?:at|when)$"
CONDITIONAL = r"[ ,(]*(?:(?:if|when|whenever)\b|(?:attained )?(?:for|at) §)"
WITHDRAWING = (
    r"\b(?:wrong|incorrect|false that|mistake(?! bound)|ignore|disregard|tempting|at first|first i"
    r"|originally|initially|doubt|(?:old|previous|earlier|failed) (?:attempt|answer|try))\b"
    r"|(?:\bnot|n't) (?:think|believe|know)"
    r"|(?:\b(?:can)?not|n't|never|rather than|instead of|unlike)(?: be| equal(?: to)?| just)?\W*$"
)
_IT = r"(?:this|that|it|which|(?:the )?above)"
RETRACTING = (
    rf"(?:\b{_IT}(?: (?:answer|attempt|result|one))?|^ ?)(?: ?is| was|'s| seems| looks| must be)"
    r"(?: \w+ly| all)? (?:wrong|incorrect|false|a mistake|not (?:quite )?(?:right|correct))\b"
    r"|\((?:wrong|incorrect)\)|\b(?:never ?mind|scratch that|i disagree|no,? wait|wait,? no)\b"
    rf"|\b(?:ignore|disregard) {_IT}(?! \w)|\b{_IT} (?:forgets|can(?:not|'t) be right)\b"
)

# Answers in words
# ----------------

NO_ANSWER = frozenset({"idk", "i don't know", "i do not know", "no idea", "?", "-", ""})
TRUTHS = {"true": True, "yes": True, "t": True, "false": False, "no": False, "f": False}
# These say yes or no only of a statement, since a question may ask whether something is incorrect.
ASSENTS = {"correct": True, "incorrect": False}
ASSENT = r"(?P<word>correct|incorrect)(?= ?(?:\Z|[\n.,;:!]))"
# Lower-case, or in a formula, they are names.
INITIAL = r"\A[^\w$\\]*(?P<letter>[TF])\**[.:](?=\**(?:\s|\Z))"
# In bold before a new sentence, it needs no stop.
SET_APART = r"\A(?:\W|\\text[a-z]{2})*(?i:true|false|yes)[*_}]+(?=\s+[A-Z\d])"
TRUTH_QUESTION = r"true ?(?:or|/) ?false ?[:?][^\n]*\n"
_SAID_TO_BE = (
    r"(?:(?:the )?answer ?(?::|is) ?|i (?:think|believe) )?"
    r"(?:(?:it|this|that|(?:the|this) (?:statement|claim))(?: is|'s) (?:a (?=\w+ statement))?)?"
)
TRUTH = _SAID_TO_BE + (
    r"(?P<word>[tf](?=\.?\Z)|(?:true|false|yes|no)"
    r"(?= ?(?:\Z|[\n.,;:!(\-–—])|(?<=yes) \w"
    r"| (?:statement(?=[.,]|$)|because|since|as|by|in general|it|this|the|they|we|i|there)\b))"
)
CLOSING_TRUTH = (
    rf"(?:(?<=[.\n]) ?|\b(?:so|thus|hence|therefore),? ){_SAID_TO_BE}"
    r"(?P<word>true|false|yes|no)\.?\Z"
)
DENIAL = r"\b(?:it|this|the (?:statement|claim)) is false\b"
_IN_GENERAL = r"(?:generally |always |necessarily |in general )?(?:be )?"
LATER_TRUTH = rf"(?:(\bnot |n't ){_IN_GENERAL})?\b(true|false|(?:yes|no)(?= ?(?:\Z|[.,;:!?)])))\b"
# It answers "Is the equation true?" or "Does it hold?", and needs no "no" before it.
UNTRUE = (
    r"[^a-z]*(?:it|this|that|the above"
    r"|(?:the|this)(?: above)? (?:statement|claim|equa(?:tion|lity)))"
    rf" (?:(?:is not|isn't) {_IN_GENERAL}true|(?:does not|doesn't) {_IN_GENERAL}hold)"
    r"(?= ?(?:\Z|[\n.,;:])| in general| because| since)"
)
AFTER_ALL = r"\bit (?:does|is|holds)(?=[.!]|\Z)"  # what undoes a denial
ASKS_IF_TRUE = r"\b(?:true|holds?)\b"
# As in "the true mean", where it says nothing of the statement.
ATTRIBUTE = r"\b(?:an?|the|its|their) (?:true|false) (?!statement|claim|one\b|answer)(?=[a-z])"
SECOND_THOUGHT = r"\b(?:actually|wait|edit|thoughts?|n(?:ot|'t) (?:know|sure))\b|n't know"
# In the verdict's own sentence, or at the start of the next. Any later one is part of the argument.
_RESERVING = r"(?:only|unless|but|except|provided|assuming|not|if|when|however)\b"
RESERVATION = (
    rf"\A[^.\n]*\b{_RESERVING}|\A[^.\n]*[.\n]\W*(?:(?:this|it|that)(?: \w+){{0,2}} )?{_RESERVING}"
    r"|\b(?:it|this|that) (?:\w+ )?(?:only|fails|does not hold|is not)\b"
)
_AUXILIARY = r"(?:is|are|was|were|do|does|did|can|could|will|would)"
DENIED = rf"(?:{_AUXILIARY}(?: ?not|n'?t)|can't|won't)"
YES_OR_NO = (
    rf"(?:(?:^|(?<=[.?!:,])) *({_AUXILIARY})(?= [^.?!]*\?)|\b(?:state|determine) whether)"
    r" ([^.?!a-z]*[a-z][^.?!]*)"
)
NEGATION = r"\b(?:not|no|never|nor)\b|n't"
NOT_PLAINLY_ASKED = rf"{NEGATION}|\bor\b"
_STILL = r"(?: (?:still|indeed|also|all|both))?"
ECHO = rf"\b(?:(?P<denial>{DENIED})|{_AUXILIARY}){_STILL}(?: an?(?: valid)?)? (?:{{}})\b"
DENIED_VERB = rf"\b{DENIED}(?: be able to)? (?=[a-z])"
SHORT_ANSWER = (
    rf"\W*(?:it|they|we|i) (?:(?P<denial>{DENIED})|{_AUXILIARY})(?=[.!]|,? (?:because|since)\b|$)"
)
CLAUSE_END = r"[.,;:](?!\d)|\b(?:because|since|due to|so|therefore|thus|hence)\b"
CONCLUSION = r"[.;](?!\d)|\b(?:so|therefore|thus|hence)\b"
WE_DO = r"\W*(?:i|we)(?: do)? (.*[a-z])\W*"
SAID_TO = r"\b(?:it|they|[a-z]+s|both) {}s? *$"
PRONOUN = r"\b(?:it|they|this|these)\b"
OPENING_SUBJECT = rf"\W*(?:{PRONOUN}|(?:the|i|we)\b)"
HYPOTHETICAL = (
    r"\?|\b(?:if|whether|when|suppose|assume|assuming|check|test|show|claim|say|true that)s?\b"
)
ARGUING = r"\b(?:because|since|by|as|from)\b"

# How a display is laid out. These are matched against the words as they were typed.
# ----------------------------------------------------------------------------------

SMALL_WORD = (
    r"(?i)so|and|if|is|to|we|the|for|let|set|as|of|or|with|then|thus|hence|where|since|by|gives|get"
    r"|when|use|now|but|has|are|our|s\.t\.|i\.e\.|otherwise|because|using"
)
ROW_REASON = r"(?i)\b(?:since|because|using|by|as|if|when|for|from|s\.t|subject|otherwise)\b"
ROW_REMARK = r"\s*(?:[(\[]|\w+ing\b|by\b|so\b)"
ROW_CONDITION = r"[\s,(]*(?:if|when|whenever|provided|at|for(?! (?:all|any|every|each)))\b"
BECAUSE = r"(?i)[\s,(]*(?:as|since|because|due to|using|by)\b"
OPENS_CHAIN = r"(?i)(?:^|\.|\b(?:so|then|thus|hence|therefore|now|have|get))[\s,:]*$"
ASIDE = r"(?i)\b(?:where|with|let|here)\b|其中"
INDEPENDENCE = (
    r"(?i)(?P<limited>(?:(?P<denied>\bnot|n['’]t|\bno longer)|conditional\w*|pairwise)"
    r"[^.,]{0,20}?)?"
    r"(?:(?P<identical>\bi\.?\s?i\.?\s?d\b|identically|random sample|white noise|独立同分布)"
    r"|(?<!linear )(?<!linearly )\bindependen(?!t variable)|独立)(?P<given>[^.,]{0,30}\bgiven)?"
)
# What opens the next exercise, or the next item of a list.
NEW_ITEM = (
    r"(?im)\\(?:item|(?:sub)?part|question|problem|paragraph)\b"
    r"|^\W*(?:begin\{)?(?:exercise|problem|example|question|theorem|lemma|proposition|corollary)\b"
    r"|^[ \t*_>]*\(?(?:[a-z]|[ivx]+|\d+)(?:\)|\.[\s*_])"
)
WHERE = r"(?i)[\s,.]*(?:where|with|here|其中)"
# Words of a formula that is typed out, as in "sum over i of".
SPOKEN_SUM = (
    r"(?<!the )(?:\bsum|\bprod(?:uct)?|[Σ∑∏]) (?:over|from|for)\b.{1,40}?\bof\b"
    r"|\blim as\b.{1,40}?\bof\b|\sin ?(?=[(\[{](?!code]))"
)

# What a document's words say of its steps and names
# --------------------------------------------------

SOLVING = r"(?i)\b(?:set(?:ting)?|solv\w+|equat(?:e|ing)|roots?|characteristic)\b|令"
ENDS_IN_BECAUSE = r"(?i)\b(?:because|since)\s*$"
SET_TO = "set|!"
# Words after which a relation is laid down, and not derived.
STIPULATING = (
    r"(?i)(?:\b(?:let(?!['’]| us)|defin\w+|denot\w+|assum\w+|suppos\w+|where|if|when|unless|whether"
    r"|consider|constraints?|subject to|s\.t|such that|satisf\w+|requir\w+|impos\w+|example|instead"
    r"|hypothes\w+|not|false|wrong|incorrect\w*|mistake)\b|设|令|其中|定义|若|如果|约束)"
    r"[^.。]{0,90}\.?\s*$"
)
# Topics in whose presence a name may have a property that the text never states.
PROPERTY_TOPICS = {
    "centered": r"cent(?:er|r)|zero[- ]mean|mean (?:of )?(?:zero|0)|standardi|de-?mean|中心化",
    "binary": r"binary|bernoulli|logistic|classif|dummy|indicator|分类|几率",
    "signs": r"classif|hinge|margin|perceptron|logistic|分类",
    "unit": r"\bunit\b|normali[sz]|orthonormal|length (?:one|1)|eigenvector|单位",
    "diagonal": r"diagonal|\bsvd\b|singular value|eigen|weight|对角|特征",
}

# The parts of a problem set
# --------------------------

PROBLEM_WORDS = ("problem", "question", "exercise", "task", "prob", "q")
SOLUTION_WORDS = ("solution", "answer", "response", "proof")
PLACEHOLDER = (
    r"your\s+(?:answer|solution|work|derivation|response|code|proof)|(?:goes|write|type)\b.{,30}here"
    r"|(?:answer|solution)\s+here|todo|fill\s+in|replace\s+this|notimplemented"
)
UNSYMMETRIC = (
    r"(?i)\b(?:not(?: \w+){,3} |non-?|a|un)symmetric|\bno symmetry"
    r"|\b(?:general|arbitrary)(?: +(?:real|square|constant|fixed|invertible))* +matri"
)
WHOLE = r"(?i)(?<!non-)\b(?:whole number|integer)s? *$"
POSITIVE = r"(?i)(?<!non-)(?<!not )\bpositive(?: (?:real|number|constant|parameter)s?)* *$"
SUMMATION_CONVENTION = (
    r"(?i)summation convention|einstein(?:'s|’s)? (?:summation|notation|convention)"
    r"|repeated ind(?:ex|ices)[^.]{,30}\bsum|\bsum[^.]{,30}repeated ind(?:ex|ices)"
)
