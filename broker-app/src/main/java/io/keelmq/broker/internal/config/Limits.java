package io.keelmq.broker.internal.config;

import io.keelmq.core.internal.config.ResourceLimits;
import io.keelmq.remoting.internal.connection.FrameLimits;
import io.keelmq.transport.internal.NetworkLimits;

/** Gathers the limits on what clients may take of a broker, each for the layer that enforces it. */
public record Limits(NetworkLimits network, FrameLimits frames, ResourceLimits resources) {
    public static Limits defaults(boolean tls) {
        return new Limits(NetworkLimits.defaults(tls), FrameLimits.DEFAULT, ResourceLimits.defaults());
    }
}
