package io.keelmq.store.internal.state;

/** Identifies an entry in the name service's key-value table. */
public record ValueKey(String namespace, String key) {}
