"""Take contacts off a page before it is pictured, since no rule can find them in a picture."""

import json
from collections.abc import Awaitable, Callable, Iterable
from typing import Any, Final

from netcensus.rules.contacts import hide_contacts, hide_contacts_in_html

# The passages of the page, its open shadow roots and its frames. A passage is the text of a block, so that a number
# which tags cut up is whole, or the text in a field. A frame that cannot be read is not shown.
_PASSAGES: Final = """(() => {
    const passages = globalThis.passages = new Map();
    globalThis.hide = node => node.style.cssText += ';transition: none !important; opacity: 0 !important';
    const add = (block, node) => passages.get(block)?.push(node) ?? passages.set(block, [node]);
    const visit = (node, block) => {
        if (node.nodeType === Node.TEXT_NODE) return add(block, node);
        if (node.nodeType === Node.ELEMENT_NODE) {
            const {display} = getComputedStyle(node);
            if (display === 'none') return;
            if (!/^(inline|contents)/.test(display)) block = node;
            if (node.localName === 'br') add(block, new Text(' '));
            if (node.matches('input, textarea')) add(node, node);
            if (node.matches('iframe, frame, object, embed')) {
                if (node.contentDocument) return visit(node.contentDocument, node);
                hide(node);
            }
            if (node.shadowRoot) visit(node.shadowRoot, block);
        }
        for (const child of node.childNodes) visit(child, block);
    };
    visit(document, document);
    const text = node => node.data ?? `${node.value} ${node.placeholder}`;
    return [...passages.values()].map(nodes => nodes.map(node => text(node).replace(/\\s+/g, ' ')));
})()"""
_BLANK: Final = """(chosen => {
    const all = [...passages.values()];
    for (const node of chosen.flatMap(number => all[number])) {
        if (node.nodeType === Node.TEXT_NODE) node.data = node.data.replace(/\\S/g, '\\xa0');
        else hide(node);
    }
    return true;
})"""
_MOST_CHARACTERS: Final = 500_000
_CLOSED_ROOT: Final = 'shadowrootmode="closed"'  # No script can reach into one.


async def blank_contacts(evaluate: Callable[[str], Awaitable[Any]], doms: Iterable[str]) -> bool:
    """Whether the page may now be pictured. `evaluate` runs code in it, and gives None if that throws."""
    closed = (dom[dom.index(_CLOSED_ROOT) :] for dom in doms if _CLOSED_ROOT in dom)
    if any(len(rest) > _MOST_CHARACTERS or hide_contacts_in_html(rest) != rest for rest in closed):
        return False
    passages = await evaluate(_PASSAGES)
    if passages is None or sum(len(piece) for pieces in passages for piece in pieces) > _MOST_CHARACTERS:
        return False
    chosen = [number for number, pieces in enumerate(passages) if _has_contact(pieces)]
    return bool(await evaluate(f"{_BLANK}({json.dumps(chosen)})"))


def _has_contact(pieces: list[str]) -> bool:
    """Tags may cut up one contact, or be all that parts it from its neighbour."""
    return any(hide_contacts(text) != text for text in ("".join(pieces), "\n".join(pieces)))
