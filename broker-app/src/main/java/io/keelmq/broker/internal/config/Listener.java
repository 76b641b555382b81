package io.keelmq.broker.internal.config;

import io.keelmq.common.internal.net.Endpoint;
import java.net.InetSocketAddress;

/** A further port that serves every request, and sends its clients to an address of its own. */
public record Listener(InetSocketAddress bound, Endpoint advertised) {}
