"""Every phrase of the results, the figures and the demo, in English and in French."""

import math

from linloss._render import numbers

# In French, ~ stands for the no-break space that goes before ?, : and ;
_PHRASES = {
    "undefined": ("undefined", "indéfini"),
    "one example": ("1 example", "1 exemple"),
    "examples": ("{n} examples", "{n} exemples"),
    "skipped": (
        "Rows skipped for a missing value or a weight of 0: {n}.",
        "Lignes ignorées pour une valeur manquante ou un poids nul~: {n}.",
    ),
    "and more": ("{shown} and {n} more", "{shown} et {n} de plus"),
    "value": ("value", "valeur"),
    "candidate": ("candidate", "candidat"),
    "parameter": ("parameter", "paramètre"),
    "standard error": ("standard error", "erreur type"),
    # Score
    "score": ("Score on {examples}", "Évaluation sur {examples}"),
    "measure": ("measure", "mesure"),
    "mean_loss": ("mean loss 𝓛", "perte moyenne 𝓛"),
    "rmse": ("root mean squared error", "racine de la perte moyenne"),
    "mae": ("mean absolute error", "erreur absolue moyenne"),
    "mean_error": ("mean error ŷ − y", "erreur moyenne ŷ − y"),
    "max_error": ("largest absolute error", "plus grande erreur absolue"),
    "worst_row": ("its row, counting from 0", "sa ligne, comptée depuis 0"),
    "r2": ("R²", "R²"),
    "candidates shown": (
        "The first {shown} of {n} candidates are shown.",
        "Seuls les {shown} premiers candidats sur {n} sont affichés.",
    ),
    # Fit and Summary
    "fit": ("Best θ on {examples}", "Meilleur θ sur {examples}"),
    "fit quality": (
        "Mean loss 𝓛: {mean_loss}. R²: {r2}. Rank: {rank} of {parameters}.",
        "Perte moyenne 𝓛~: {mean_loss}. R²~: {r2}. Rang~: {rank} sur {parameters}.",
    ),
    "no intercept": ("b is held at 0.", "b est fixé à 0."),
    "r2 from zero": (
        "R² is measured from 0, not from the mean of y, so it cannot be compared with that of a "
        "model with an intercept.",
        "R² est mesuré depuis 0, et non depuis la moyenne de y~: il ne se compare pas à celui d’un "
        "modèle avec constante.",
    ),
    "not unique": (
        "The answer is not unique: these data cannot determine every parameter. Of all the θ "
        "that do equally well, this one has the minimum-norm w.",
        "La solution n’est pas unique~: ces données ne déterminent pas tous les paramètres. "
        "Parmi les θ qui font aussi bien, celui-ci a le w de norme minimale.",
    ),
    "summary": ("Summary of {examples}", "Résumé de {examples}"),
    "features": ("Features: {features}.", "Variables~: {features}."),
    "target": ("Target: {target}.", "Cible~: {target}."),
    # Explanation
    "data": ("Data 𝓓: {examples}", "Données 𝓓~: {examples}"),
    "weight": ("weight s", "poids s"),
    "theta": (
        "Parameters θ: w {w} and b {b}.",
        "Paramètres θ~: w {w} et b {b}.",
    ),
    "features elided": (
        "Only {shown} of the {n} features are written out; every sum covers them all.",
        "Seules {shown} variables sur {n} sont écrites~; chaque somme les compte toutes.",
    ),
    "example": ("Example {number}", "Exemple {number}"),
    "short": (
        "The estimate falls short of the observed value by {miss}.",
        "L’estimation est inférieure de {miss} à la valeur observée.",
    ),
    "over": (
        "The estimate passes the observed value by {miss}.",
        "L’estimation dépasse de {miss} la valeur observée.",
    ),
    "exact": (
        "The estimate equals the observed value.",
        "L’estimation est égale à la valeur observée.",
    ),
    "about": ("about {number}", "{number} environ"),
    "mean": ("Mean loss", "Perte moyenne"),
    "rows elided": (
        "Only the first {shown} examples are written out; 𝓛 covers all {n}.",
        "Seuls les {shown} premiers exemples sont détaillés~; 𝓛 porte sur les {n}.",
    ),
    "squared unit": ("𝓛 is in ({unit})².", "𝓛 s’exprime en ({unit})²."),
    # Comparison
    "comparison": ("Comparison on {examples}", "Comparaison sur {examples}"),
    "gap": ("gap", "écart"),
    "differ": ("The candidates differ in {names}.", "Les candidats diffèrent par {names}."),
    "identical": (
        "The candidates have the same parameters.",
        "Les candidats ont les mêmes paramètres.",
    ),
    "alone": ("There is only one candidate.", "Il n’y a qu’un candidat."),
    "tie": (
        "There is a tie between {names}: this loss, on these data, cannot separate them.",
        "Il y a égalité entre {names}~: cette perte, sur ces données, ne les départage pas.",
    ),
    "and": ("{first} and {last}", "{first} et {last}"),
    "wins": (
        "The best is {best}, ahead of {second} by {gap} ± {error} (one standard error).",
        "Le meilleur est {best}, devant {second} de {gap} ± {error} (une erreur type).",
    ),
    "wins once": (
        "The best is {best}, ahead of {second} by {gap}. One example gives no standard error, "
        "and says nothing about others.",
        "Le meilleur est {best}, devant {second} de {gap}. Un seul exemple ne donne pas d’erreur "
        "type, et ne dit rien des autres.",
    ),
    "unsure": (
        "Chance could explain such a gap: {best} does better on these {examples}, which does "
        "not show that it would on others.",
        "Le hasard peut expliquer un tel écart~: {best} fait mieux sur ces {examples}, ce qui ne "
        "prouve pas qu’il ferait mieux sur d’autres.",
    ),
    "too few": (
        "So few examples, all with the same gap, cannot show whether {best} would do better on "
        "others.",
        "Si peu d’exemples, tous avec le même écart, ne peuvent montrer si {best} ferait mieux "
        "sur d’autres.",
    ),
    "sure": (
        "Chance alone hardly explains such a gap, if the examples are independent and did not "
        "serve to choose the candidates; it says nothing about data of another kind.",
        "Le hasard seul explique mal un tel écart, si les exemples sont indépendants et n’ont "
        "pas servi à choisir les candidats~; cela ne dit rien de données d’une autre nature.",
    ),
    # Figures
    "observed": ("observed y", "valeur observée y"),
    "predicted": ("predicted ŷ", "valeur prédite ŷ"),
    "squares": ("Each loss ℓ is the area of a square", "Chaque perte ℓ est l’aire d’un carré"),
    "minimum": ("minimum", "minimum"),
    "per cell": ("examples per cell", "exemples par case"),
    # Demo
    "rooms": ("rooms", "pièces"),
    "demo model": ("How good is a linear model?", "Que vaut un modèle linéaire~?"),
    "demo model text": (
        "The model estimates the price of an apartment as ŷ = w₁x₁ + w₂x₂ + b. Its loss on one "
        "sale is ℓ = (ŷ − y)², and 𝓛 is the mean of those losses. Here is a first try, θ_A.",
        "Le modèle estime le prix d’un appartement par ŷ = w₁x₁ + w₂x₂ + b. Sa perte sur une "
        "vente est ℓ = (ŷ − y)², et 𝓛 est la moyenne de ces pertes. Voici un premier essai, θ_A.",
    ),
    "demo second": ("A second try", "Un deuxième essai"),
    "demo second text": (
        "θ_B keeps w and raises b to 22.5. The data do not change, so 𝓛 depends on θ alone.",
        "θ_B garde w et porte b à 22,5. Les données ne changent pas~: 𝓛 ne dépend que de θ.",
    ),
    "demo compare": ("Which is better?", "Lequel est le meilleur~?"),
    "demo code": ("Each formula beside its code", "Chaque formule à côté de son code"),
    "demo code text": (
        "These lines of linloss.reference computed the examples above. The compiled loops give "
        "the same ŷ and ℓ, bit for bit.",
        "Ces lignes de linloss.reference ont calculé les exemples ci-dessus. Les boucles "
        "compilées donnent les mêmes ŷ et ℓ, au bit près.",
    ),
    "demo scale": ("The same at full size", "La même chose en grand"),
    "demo scale text": (
        "θ_A on {n} generated sales: 𝓛 {mean_loss}, in {time} ms (build: {kernel}, threads: "
        "{threads}).",
        "θ_A sur {n} ventes simulées~: 𝓛 {mean_loss}, en {time} ms (version compilée~: {kernel}, "
        "fils d’exécution~: {threads}).",
    ),
    "demo slopes": ("Which way to move", "Dans quel sens aller"),
    "demo slopes text": (
        "The slope in b is {a} at θ_A, so raising b lowers 𝓛. It is {b} at θ_B: for this w no b "
        "does better, which is why 22.5 was a good try. The slopes in w are not 0, so a fit can "
        "still improve on θ_B.",
        "La pente en b vaut {a} en θ_A~: augmenter b fait baisser 𝓛. Elle vaut {b} en θ_B~: pour "
        "ce w, aucun b ne fait mieux, et c’est pourquoi 22,5 était un bon essai. Les pentes en w "
        "ne sont pas nulles~: un ajustement peut encore faire mieux que θ_B.",
    ),
}

_NO_BREAK = "\N{NO-BREAK SPACE}"


class Wording:
    """The phrases and number formats of one language."""

    def __init__(self, lang: str) -> None:
        self.french = lang == "fr"
        self.decimal_mark = "," if self.french else "."
        # Between numbers, where a comma would be taken for a decimal one.
        self.separator = f"{_NO_BREAK}; " if self.french else ", "

    def say(self, phrase: str, /, **values: object) -> str:
        return _PHRASES[phrase][self.french].replace("~", _NO_BREAK).format(**values)

    def number(self, value: float, digits: int = numbers.DIGITS) -> str:
        if not math.isfinite(value):
            return self.say("undefined")
        return numbers.write(numbers.rounded(value, digits), self.decimal_mark)

    def relation(self, value: float) -> str:
        """Write "= 62.5" or "≈ 0.333333"."""
        exact = math.isclose(numbers.rounded(value), value, rel_tol=1e-13)
        return numbers.stated(self.number(value), exact)

    def count(self, n: int) -> str:
        return f"{n:,}".replace(",", _NO_BREAK if self.french else ",")

    def examples(self, n: int) -> str:
        return self.say("one example") if n == 1 else self.say("examples", n=self.count(n))

    def names(self, names: list[str], limit: int = 8) -> str:
        """List names in a sentence, cutting a long list short."""
        if len(names) > limit:
            shown = ", ".join(names[:limit])
            return self.say("and more", shown=shown, n=self.count(len(names) - limit))
        *first, last = names
        return self.say("and", first=", ".join(first), last=last) if first else last
