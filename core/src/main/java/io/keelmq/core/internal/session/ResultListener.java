package io.keelmq.core.internal.session;

/** Receives the outcome of a pull or pop. Exactly one method is called, on the connection's event loop. */
public interface ResultListener<T> {
    /** If this throws, {@link #onFailure} is called too. */
    void onResult(T result);

    void onFailure(Throwable failure);
}
