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
  const placed = useRef(0);

  useLayoutEffect(() => {
    const node = box.current!;
    const content = node.firstElementChild!;
    following.current ||= live;
    const follow = (): void => {
      if (following.current) {
        // A finished answer is read from its start.
        const answer = content.querySelector<HTMLElement>(':scope > .jp-Agent-markdown:last-child');
        node.scrollTop = !live && answer ? answer.offsetTop - SLACK / 3 : node.scrollHeight;
        placed.current = node.scrollTop;
      }
    };
    const observer = new ResizeObserver(follow);
    observer.observe(node);
    observer.observe(content);
    return () => observer.disconnect();
  }, [live]);

  const onScroll = (): void => {
    const { scrollTop, scrollHeight, clientHeight } = box.current!;
    if (scrollTop !== placed.current) {
      following.current = scrollHeight - scrollTop - clientHeight < SLACK;
    }
  };
  return (
    <div
      ref={box}
      className="jp-Agent-log"
      role="log"
      aria-label="The agent's work"
      // Streamed words would be read out one by one. The status is announced instead.
      aria-live="off"
      onScroll={onScroll}
      onClick={({ target }) => {
        following.current &&= !(target as Element).closest('[aria-expanded="false"]');
      }}
      {...scrollable}
    >
      <div className="jp-Agent-entries">{children}</div>
    </div>
  );
}
