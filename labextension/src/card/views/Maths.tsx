import React, { useEffect, useRef } from 'react';

import { scrollable } from './controls';

/**
 * A formula. Lab's MathJax would let a model load an image through `\mmlToken` or a style, and
 * redefine macros for the whole page. KaTeX, untrusting, does neither.
 */
export function Maths({ tex, display }: { tex: string; display: boolean }): JSX.Element {
  const formula = useRef<HTMLSpanElement>(null);
  useEffect(() => {
    const node = formula.current!;
    const options = { displayMode: display, trust: false, strict: false, maxSize: 10 };
    import('./katex')
      .then(katex => katex.render(tex, node, options))
      // It is malformed, or has not all arrived yet.
      .catch(() => (node.textContent = tex));
  }, [tex, display]);
  return <span ref={formula} className="jp-Agent-maths" {...(display && scrollable)} />;
}
