// Reading from the engine, and reading again whenever it says that something changed.

import { useLayoutEffect, useState } from "preact/hooks";
import { asApiError, call, type Method, onChanged, type Params, type Result } from "./bridge";
import { coalesce } from "./coalesce";
import { fromJson, toJson } from "./json";
import type { ApiError } from "./types";

/** Both are absent until the first answer. After a failed re-read, the last data stays. */
export interface Live<T> {
  data?: T;
  error?: ApiError;
}

/**
 * Replies prefetched for the first render, which would otherwise request them one after another.
 */
const prefetched = new Map<string, unknown>();

/** Errors are ignored here. The page repeats the call, and shows the error itself. */
export async function prefetch<M extends Method>(method: M, params: Params<M>) {
  const data = await call(method, params).catch(() => undefined);
  prefetched.set(method + toJson(params), data);
  return data;
}

export function clearPrefetched(): void {
  prefetched.clear();
}

/** Calls `method`, and again after each change in the engine. Without `params`, no call is made. */
export function useLive<M extends Method>(method: M, params?: Params<M>): Live<Result<M>> {
  return useAnswer(method, params, true);
}

/** For what is too large or too slow to read on every change. */
export function useOnce<M extends Method>(method: M, params?: Params<M>): Live<Result<M>> {
  return useAnswer(method, params, false);
}

function useAnswer<M extends Method>(method: M, params: Params<M> | undefined, follow: boolean) {
  const queryKey = params ? toJson(params) : "";
  const [answer, setAnswer] = useState<Live<Result<M>> & { queryKey?: string }>(() => ({
    queryKey,
    data: prefetched.get(method + queryKey) as Result<M> | undefined,
  }));

  useLayoutEffect(() => {
    if (!queryKey) return;
    let wanted = true;
    let data = answer.queryKey === queryKey ? answer.data : undefined;
    const read = coalesce(async () => {
      let error: ApiError | undefined;
      try {
        data = await call(method, fromJson<Params<M>>(queryKey));
      } catch (thrown) {
        error = asApiError(thrown);
      }
      if (wanted) setAnswer({ queryKey, data, error });
    });
    const stop = follow ? onChanged(read) : undefined;
    read();
    return () => {
      wanted = false;
      stop?.();
    };
  }, [method, queryKey, follow]);

  return answer.queryKey === queryKey ? answer : {};
}
