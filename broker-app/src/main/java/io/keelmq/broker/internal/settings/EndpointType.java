package io.keelmq.broker.internal.settings;

import io.keelmq.common.internal.net.Endpoint;
import java.util.Optional;

/** Parses and formats a {@code host} or {@code host:port} setting. The host is not resolved; port 0 means no port. */
record EndpointType() implements ValueType<Endpoint> {

    @Override
    public Optional<Endpoint> parse(String text) {
        return Endpoint.parse(text);
    }

    @Override
    public String allowed() {
        return "host or host:port";
    }

    @Override
    public String show(Endpoint endpoint) {
        String host = endpoint.host().contains(":") ? "[" + endpoint.host() + "]" : endpoint.host();
        return endpoint.port() == 0 ? host : host + ":" + endpoint.port();
    }
}
