import React, { type ReactNode, useLayoutEffect, useRef } from 'react';

import { scrollable } from './controls';

/** Within this many pixels of the end, the reader is taken to be following. */
const SLACK = 24;

interface ILogProps {
  /** More may come. */
  live: boolean;
  children: ReactNode;
}

/** An area of bounded height that follows its end, until the reader scrolls away or opens a step. */
export function Log({ live, children }: ILogProps): JSX.Element {
  const box = useRef<HTMLDivElement>(null);
  const following = useRef(true);

  useLayoutEffect(() => {
    const node = box.current!;
    const content = node.firstElementChild!;
    const range = (): number => node.scrollHeight - node.clientHeight;
    let known = { top: node.scrollTop, range: range() };
    following.current ||= live;
    const follow = (): void => {
      if (following.current) {
        // A finished answer is read from its start.
        const answer = content.querySelector<HTMLElement>(':scope > .jp-Agent-markdown:last-child');
        node.scrollTop = !live && answer ? answer.offsetTop - SLACK / 3 : node.scrollHeight;
      }
      known = { top: node.scrollTop, range: range() };
    };
    node.onscroll = () => {
      if (range() !== known.range) {
        // Not the reader: it was resized, or hidden for an instant as the theme changed.
        requestAnimationFrame(follow);
      } else if (node.scrollTop !== known.top) {
        known.top = node.scrollTop;
        following.current = known.range - known.top < SLACK;
      }
    };
    const observer = new ResizeObserver(follow);
    observer.observe(node);
    observer.observe(content);
    return () => observer.disconnect();
  }, [live]);

  return (
    <div
      ref={box}
      className="jp-Agent-log"
      role="log"
      aria-label="The agent's work"
      // Streamed words would be read out one by one. The status is announced instead.
      aria-live="off"
      onClick={({ target }) => {
        following.current &&= !(target as Element).closest('[aria-expanded="false"]');
      }}
      {...scrollable}
    >
      <div className="jp-Agent-entries">{children}</div>
    </div>
  );
}
