package io.keelmq.broker.internal.config;

import io.keelmq.common.internal.net.Endpoint;
import java.net.InetSocketAddress;

/** Describes an additional port that serves every request, and gives its clients routes with an address of its own. */
public record ExtraListener(InetSocketAddress bound, Endpoint advertised) {}
