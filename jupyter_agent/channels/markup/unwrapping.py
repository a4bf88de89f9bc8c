"""Models sometimes put a whole reply in a fence, where its formatting would show as signs."""

import re

_FENCE = re.compile(r" {0,3}(`{3,}+|~{3,}+)\s*+([^`]*)")
_MARKDOWN = re.compile(
    r"(?<!\S)\*\*\w[^*\n]*(?<=\S)\*\*(?!\w)|\]\(https?://|^ {0,3}```|^\|[ :]*-{3,}", re.M
)
_CODE = re.compile(
    r"""
      ^[ \t]++(?![-*+]\ |\d+[.)]\ )\S            # indented, and no list item
    | \S(?:\ {3}|\t)                             # columns
    | \w\ ?[-+*/:<]?=\ ?\S | \w\((?!s\)) | \w\[  # an assignment, a call, an index
    | [;{}]$ | \ --?[a-z] | [\u2500-\u257f]      # braces, options, drawn boxes
    | ^(?:import|from|SELECT|pip|uv|conda|npm|git|cd|python3?|jupyter|\$|>>>)[ ]
    """,
    re.M | re.X,
)
_INLINE_CODE = re.compile(r"`[^`\n]+`")


def unwrap(markdown: str, growing: bool) -> str:
    """What is inside, if all of it is in one fence with no language and does not read as code."""
    first, _, rest = markdown.strip().partition("\n")
    fence = first.rstrip()
    if len(fence) < 3 or fence.strip(fence[0]) or fence[0] not in "`~":
        return markdown
    lines, depth = rest.split("\n"), 1
    for number, line in enumerate(lines, 1):
        if (match := _FENCE.fullmatch(line)) and match[1].startswith(fence):
            # A model nests fences of one length, and only a language tells an opening one.
            depth += 1 if match[2] else -1
        if not depth and number < len(lines):
            return markdown
    inside = "\n".join(lines if depth else lines[:-1])
    if _MARKDOWN.search(inside):
        return inside
    # More may yet follow the fence, so plain words are not enough until the reply has ended.
    return markdown if growing or _CODE.search(_INLINE_CODE.sub("x", inside)) else inside
