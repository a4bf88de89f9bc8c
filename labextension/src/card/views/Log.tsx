import React, {
  type ReactNode,
  type Ref,
  useImperativeHandle,
  useLayoutEffect,
  useRef
} from 'react';

import { scrollable } from './controls';

/** Within this many pixels of the end, the reader is taken to be following. */
const SLACK = 24;

export interface ILog {
  node: HTMLElement;
  /** Go to the end, and stay there. */
  follow(): void;
}

interface ILogProps {
  /** More may come. */
  live: boolean;
  label?: string;
  handle?: Ref<ILog>;
  /** Called with whether the end is out of sight, whenever that may have changed. */
  onAway?: (away: boolean) => void;
  children: ReactNode;
}

/** An area of bounded height that follows its end, until the reader scrolls away or opens a step. */
export function Log(props: ILogProps): JSX.Element {
  const { live, label = "The agent's work", handle, onAway, children } = props;
  const box = useRef<HTMLDivElement>(null);
  const following = useRef(true);
  useImperativeHandle(
    handle,
    () => ({
      node: box.current!,
      follow: () => {
        following.current = true;
        box.current!.scrollTop = box.current!.scrollHeight;
      }
    }),
    []
  );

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
      onAway?.(known.range - known.top >= SLACK);
    };
    node.onscroll = () => {
      if (range() !== known.range) {
        // Not the reader: it was resized, or hidden for an instant as the theme changed.
        requestAnimationFrame(follow);
      } else if (node.scrollTop !== known.top) {
        // A slow scroll upwards must get away too, though each word that comes would pull it back.
        const slack = node.scrollTop < known.top ? 1 : SLACK;
        known.top = node.scrollTop;
        following.current = known.range - known.top < slack;
        onAway?.(known.range - known.top >= SLACK);
      }
    };
    const observer = new ResizeObserver(follow);
    observer.observe(node);
    observer.observe(content);
    return () => observer.disconnect();
  }, [live, onAway]);

  return (
    <div
      ref={box}
      className="jp-Agent-log"
      role="log"
      aria-label={label}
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
