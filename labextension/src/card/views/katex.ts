/** KaTeX with its styles, in a module of its own so that it loads with the first formula. */

import 'katex/dist/katex.min.css';

export { render } from 'katex';
