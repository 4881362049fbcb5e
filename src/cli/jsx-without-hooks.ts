// On its first render hono/jsx looks for AsyncLocalStorage, which before Node 24 hooks every promise of the
// process from then on, and so slows every API call. It only serves `useContext` after an `await`, which no page
// uses. So the first render happens here, while the lookup finds nothing. It must be the first import.
import { jsx } from "hono/jsx";

const { getBuiltinModule } = process;
Object.assign(process, { getBuiltinModule: undefined });
jsx("p", {}).toString();
Object.assign(process, { getBuiltinModule });
