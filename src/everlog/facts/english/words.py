"""Classes of English words, as parts of patterns."""

ADVERBS = r"""(?:(?:also|just|always|never|now|still|already|even|only|often|all|both|kind of
    |no longer|first|once|\w{2,}ly) )*"""
PAST = r"""(?:\w{2,}[^e\W]ed|used|got|gotten|had|went|gone|bought|made|took|taken|saw|seen|met|spent
    |found|did|done|came|ran|won|lost|left|paid|sold|gave|read|wrote|written|set|put|cut|began|lent
    |became|built|flew|drove|ate|caught|brought|grew|kept|sent|led|taught|threw|wore|broke|hit|quit
    |chose|fell|rode|swam)"""
KIN = r"""(?:wife|husband|partner|spouse|(?:girl|boy)friend|fianc[eé]e?|son|daughter|kids|baby
    |mother|father|mom|mum|dad|parents|sister|brother|grand(?:ma|pa|mother|father|son|daughter)
    |aunt|uncle|cousin|niece|nephew|dog|cat|puppy|kitten)"""
NUMBER = r"""(?:two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|fifteen|twenty|thirty
    |forty|fifty|hundred|thousand|dozen|twice|once|second|third|fourth|fifth)"""
WEEKDAY = r"(?:mon|tues|wednes|thurs|fri|satur|sun)day"
MONTH = r"""(?:january|february|march|april|may(?= \d)|(?<=in )may|june|july|august|september
    |october|november|december)"""
# The cues see lower case only. A clause that holds a name has this at its end.
NAMED = " ^"
