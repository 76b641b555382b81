package io.keelmq.broker.internal.settings;

import io.keelmq.common.internal.net.Endpoint;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A host that need not resolve here, with or without a port; port 0 stands for none. */
record Endpoints() implements ValueType<Endpoint> {
    private static final Pattern FORM =
            Pattern.compile("(?:\\[([0-9a-f:.]{2,45})]|([a-z0-9._-]{1,253}))(?::([0-9]{1,5}))?");

    @Override
    public Optional<Endpoint> parse(String text) {
        Matcher parts = FORM.matcher(text.toLowerCase(Locale.ROOT));
        if (!parts.matches()) {
            return Optional.empty();
        }
        int port = parts.group(3) == null ? 0 : Integer.parseInt(parts.group(3));
        return port > 65_535 || (port == 0 && parts.group(3) != null)
                ? Optional.empty()
                : Optional.of(new Endpoint(parts.group(1) != null ? parts.group(1) : parts.group(2), port));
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
