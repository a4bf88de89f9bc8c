import { LabIcon } from '@jupyterlab/ui-components';

function icon(name: string, path: string): LabIcon {
  const svgstr =
    '<svg xmlns="http://www.w3.org/2000/svg" width="16" viewBox="0 0 16 16">' +
    `<path class="jp-icon3" fill="#616161" fill-rule="evenodd" d="${path}"/></svg>`;
  return new LabIcon({ name: `jupyter-agent:${name}`, svgstr });
}

export const sparkIcon = icon('spark', 'M8 1l1.9 5.1L15 8l-5.1 1.9L8 15 6.1 9.9 1 8l5.1-1.9z');

export const changesIcon = icon(
  'changes',
  'M7.2 1.5h1.6v3.2H12v1.6H8.8v3.2H7.2V6.3H4V4.7h3.2zM4 12h8v1.6H4z'
);

export const explainIcon = icon(
  'explain',
  'M1 2h14v10H7l-3.5 3v-3H1zm1.3 1.3v7.4h2.5v1.5l1.7-1.5h7.2V3.3z' +
    'M8 4l.9 2.1L11 7l-2.1.9L8 10l-.9-2.1L5 7l2.1-.9z'
);

export const followIcon = icon(
  'follow',
  'M8 3C4.7 3 2 5.1 .8 8 2 10.9 4.7 13 8 13s6-2.1 7.2-5C14 5.1 11.3 3 8 3z' +
    'm0 1.7a3.3 3.3 0 110 6.6 3.3 3.3 0 010-6.6zM8 6a2 2 0 100 4 2 2 0 000-4z'
);
