package io.keelmq.core.internal.security;

import io.keelmq.message.internal.Host;

/** Describes a request for the audit log: the client's address, and the request's name in its own protocol. */
public record RequestOrigin(Host peer, String request) {}
