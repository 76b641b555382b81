package io.keelmq.core.internal.groups;

/** Identifies a client program: its client id, and the language and version of its library. */
public record ClientInfo(String id, String language, int version) {}
