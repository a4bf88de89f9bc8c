/**
 * A model's Markdown, as React elements. No HTML is ever parsed and no image element is ever made,
 * so nothing loads and nothing runs. Lab's own renderer would do both for a moment, and would turn
 * `data-commandlinker-command` into a button.
 */

import type Token from 'markdown-it/lib/token.mjs';
import React, {
  type ComponentType,
  createContext,
  createElement,
  Fragment,
  memo,
  type ReactNode,
  useContext,
  useRef
} from 'react';

import { type IBlock, type IParsed, parse } from '../state/blocks';
import { Code } from './Code';
import { scrollable } from './controls';
import { Maths } from './Maths';

export interface IFenceProps {
  code: string;
  language: string;
}

/** What shows a block of code. A mount may give one with controls around it. */
export const FenceView = createContext<ComponentType<IFenceProps>>(Code);

function Fence(props: IFenceProps): JSX.Element {
  return createElement(useContext(FenceView), props);
}

/** A relative address is no link: on this server, opening one can reset the workspace or log out. */
function link(address: string | null, children: ReactNode): ReactNode {
  const url = address && URL.canParse(address) ? new URL(address) : null;
  if (!url || !/^(https?|mailto):$/.test(url.protocol) || url.origin === window.location.origin) {
    return children;
  }
  return (
    <a href={url.href} title={url.href} target="_blank" rel="noopener noreferrer">
      {children}
    </a>
  );
}

function leaf(token: Token): ReactNode {
  switch (token.type) {
    case 'inline':
      return elements(token.children ?? []);
    case 'softbreak':
      return '\n';
    case 'hardbreak':
    case 'hr':
      return createElement(token.tag);
    case 'code_inline':
      return <code>{token.content}</code>;
    case 'fence':
    case 'code_block':
      return (
        <Fence code={token.content.replace(/\n$/, '')} language={token.info.trim().split(' ')[0]} />
      );
    case 'math_inline':
    case 'math_block':
      return <Maths tex={token.content} display={token.block} />;
    case 'image':
      return link(token.attrGet('src'), token.content ? `[Image: ${token.content}]` : '[Image]');
    default:
      return token.content;
  }
}

function branch(token: Token, children: ReactNode): ReactNode {
  if (token.hidden) {
    return children;
  }
  if (token.tag === 'a') {
    return link(token.attrGet('href'), children);
  }
  const textAlign = token.attrGet('style')?.replace('text-align:', '');
  return createElement(
    token.tag,
    {
      start: token.attrGet('start'),
      style: { textAlign },
      ...(token.tag === 'table' && scrollable)
    },
    children
  );
}

function elements(tokens: Token[]): ReactNode {
  const open: { token?: Token; children: ReactNode[] }[] = [{ children: [] }];
  for (const token of tokens) {
    if (token.nesting === 1) {
      open.push({ token, children: [] });
      continue;
    }
    const closed = token.nesting === -1 ? open.pop() : undefined;
    const node = closed?.token ? branch(closed.token, closed.children) : leaf(token);
    const { children } = open.at(-1)!;
    children.push(<Fragment key={children.length}>{node}</Fragment>);
  }
  return open[0].children;
}

const Block = memo(function Block({ block }: { block: IBlock }) {
  return elements(block.tokens);
});

export const Markdown = memo(function Markdown({ text }: { text: string }) {
  const parsed = useRef<IParsed>();
  parsed.current = parse(text, parsed.current);
  return (
    <div className="jp-Agent-markdown">
      {parsed.current.blocks.map((block, index) => (
        <Block key={index} block={block} />
      ))}
    </div>
  );
});
