package io.keelmq.store.internal.read;

/** A message that a read has left out, though its group must not lose it. */
public record PassedOver(long position, DeadReason reason) {}
