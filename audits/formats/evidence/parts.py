"""A message's content parts as text. Media leave a placeholder."""

from audits.formats.evidence.shapes import Keys, bare, label, text

_PART = Keys(type="", text="refusal", reasoning="thinking", summary="", redacted="", inline_data="")
_OF_RESULTS = frozenset(
    "text inputtext outputtext image imageurl inputimage audio inputaudio video document".split()  # noqa: SIM905
)


def kind_of(value: object) -> str:
    if isinstance(value, dict):
        return next((bare(text(inner)) for key, inner in value.items() if bare(key) == "type"), "")
    return ""


def part_text(part: object, where: str) -> str:
    if not isinstance(part, dict):
        return text(part)
    known, _ = _PART.split(part, where)
    if "text" in known:
        return text(known["text"])
    # Redacted reasoning is ciphertext.
    thought = known.get("summary") if known.get("redacted") else known.get("reasoning")
    if thought and isinstance(thought, str):
        return f"[reasoning] {thought}"
    kind = label(known.get("type"), f"{where}: type") or "media" * ("inline_data" in known)
    return f"[{kind} not imported]" if kind else text(part)


def result_text(value: object, where: str) -> str:
    """A tool returns text, content parts, or data of its own."""
    parts = value if isinstance(value, list) else [value]
    if any(kind_of(part) in _OF_RESULTS for part in parts):
        return "\n".join(part_text(part, where) if _is_content(part) else text(part) for part in parts)
    return text(value)


def _is_content(part: object) -> bool:
    kind = kind_of(part)
    return kind in _OF_RESULTS and (not kind.endswith("text") or (isinstance(part, dict) and "text" in part))
