import { caretDownEmptyIcon } from '@jupyterlab/ui-components';
import React, { type ReactNode, useLayoutEffect, useRef, useState } from 'react';

import { ActionButton } from './controls';

/** Around a box that scrolls. If the box cannot show all that it has, this says so, and opens it. */
export function Whole({ label, children }: { label: string; children: ReactNode }): JSX.Element {
  const frame = useRef<HTMLDivElement>(null);
  const [clipped, setClipped] = useState(false);
  const [open, setOpen] = useState(false);
  useLayoutEffect(() => {
    const box = frame.current!.firstElementChild!;
    const measure = (): void => setClipped(box.scrollHeight > box.clientHeight + 1);
    const observer = new ResizeObserver(measure);
    observer.observe(box);
    measure();
    return () => observer.disconnect();
  }, []);
  return (
    <div ref={frame} className="jp-Agent-whole" data-open={open}>
      {children}
      {(clipped || open) && (
        <ActionButton icon={caretDownEmptyIcon} expanded={open} onClick={() => setOpen(!open)}>
          {open ? 'Show less' : label}
        </ActionButton>
      )}
    </div>
  );
}
