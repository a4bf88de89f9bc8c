"""When a page first shows some words: the end of the first frame that holds them."""

# It asks for a frame only once the page has changed, since an idle frame costs a long notebook.
# A resize observer is called after a frame's scripts and layout, and its task after the paint.
WATCH = """void (window.painted = new Promise(resolve => {
    const {selector, words} = arg, total = words.length, times = [];
    const note = () => times.push(Date.now()) === total && resolve(times);
    const frame = new ResizeObserver(() => {
        frame.disconnect();
        const node = document.querySelector(selector);
        const text = node?.checkVisibility() ? node.textContent : '';
        for (; words.length && text.includes(words[0]); words.shift()) {
            scheduler.postTask(note, {priority: 'user-blocking'});
        }
        if (!words.length) changes.disconnect();
    });
    const changes = new MutationObserver(() => frame.observe(document.body));
    changes.observe(document.body, {subtree: true, childList: true, characterData: true});
}))"""
IDLE = "new Promise(resolve => setTimeout(() => requestIdleCallback(resolve), 200))"


def watch(lab, selector, *words):
    """Once the page is idle, wait for these words to show, in this order."""
    lab.evaluate(IDLE)
    lab.evaluate(WATCH, {"selector": selector, "words": words})


def painted(lab):
    """When each word showed, in milliseconds of the clock that `time.time` reads."""
    return lab.evaluate("window.painted")


def time_to_paint(lab, action, selector, word):
    """Milliseconds from the start of this JavaScript, whose `arg` is the word, until that shows."""
    watch(lab, selector, word)
    began = lab.evaluate(f"[Date.now(), {action}][0]", word)
    return float(painted(lab)[0] - began)
