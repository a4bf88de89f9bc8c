/**
 * A model's Markdown, as React elements. No HTML is ever parsed and no image element is ever made,
 * so nothing loads and nothing runs. Lab's own renderer would do both for a moment, and would turn
 * `data-commandlinker-command` into a button.
 */

import { tex } from '@mdit/plugin-tex';
import MarkdownIt from 'markdown-it';
import type Token from 'markdown-it/lib/token.mjs';
import React, { createElement, Fragment, memo, type ReactNode } from 'react';

import { Code } from './Code';
import { Maths } from './Maths';

const parser = new MarkdownIt({ html: false, linkify: true }).use(tex, {
  delimiters: 'all',
  render: () => ''
});
// Or else `setup.py` and `df.info` would be taken for web sites.
parser.linkify.set({ fuzzyLink: false, fuzzyEmail: false });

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
        <Code code={token.content.replace(/\n$/, '')} language={token.info.trim().split(' ')[0]} />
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
    { start: token.attrGet('start'), style: { textAlign } },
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

export const Markdown = memo(function Markdown({ text }: { text: string }) {
  return <div className="jp-Agent-markdown">{elements(parser.parse(text, {}))}</div>;
});
