package io.keelmq.store.internal.state;

/** Names an entry in the name service's table of values. */
public record ValueKey(String namespace, String key) {}
