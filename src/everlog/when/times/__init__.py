"""What time phrases mean, whatever their language.

A phrase stands for a `When`: a function from a `Context` to a `Span`. Nothing is resolved while
parsing, so one phrase can set the context of another, as "last week" does for "Tuesday".
"""
