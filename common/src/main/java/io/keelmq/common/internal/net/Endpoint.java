package io.keelmq.common.internal.net;

import java.net.InetSocketAddress;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A host as clients are told it, which need not resolve here, and a port. */
public record Endpoint(String host, int port) {
    private static final Pattern FORM =
            Pattern.compile("(?:\\[([0-9a-f:.]{2,45})]|([a-z0-9._-]{1,253}))(?::([0-9]{1,5}))?");

    /** Parses {@code host} or {@code host:port}, with an IPv6 host in brackets. A missing port becomes 0. */
    public static Optional<Endpoint> parse(String text) {
        Matcher parts = FORM.matcher(text.toLowerCase(Locale.ROOT));
        if (!parts.matches()) {
            return Optional.empty();
        }
        int port = parts.group(3) == null ? 0 : Integer.parseInt(parts.group(3));
        return port > 65_535 || (port == 0 && parts.group(3) != null)
                ? Optional.empty()
                : Optional.of(new Endpoint(parts.group(1) != null ? parts.group(1) : parts.group(2), port));
    }

    public static Endpoint of(InetSocketAddress address) {
        return new Endpoint(address.getAddress().getHostAddress(), address.getPort());
    }

    /** No brackets round an IPv6 address: clients split at the last colon, and compare with a record's store host. */
    @Override
    public String toString() {
        return host + ":" + port;
    }
}
