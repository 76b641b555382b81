package io.keelmq.common.internal.net;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Holds and parses the {@code host:port} of a broker or name server that a client connects to. The host is not
 * resolved.
 */
public record Address(String host, int port) {
    private static final Pattern FORM = Pattern.compile("(?:\\[([^\\]\\s]+)]|([^\\s/\\[\\]]+)):([0-9]{1,5})");
    private static final int MAX_PORT = 65_535;

    /**
     * Parses {@code host:port} or {@code [IPv6]:port}. Throws {@link IllegalArgumentException} with a message for
     * users.
     */
    public static Address parse(String text) {
        Matcher parts = FORM.matcher(text.strip());
        int port = parts.matches() ? Integer.parseInt(parts.group(3)) : 0;
        if (port < 1 || port > MAX_PORT) {
            throw new IllegalArgumentException("'" + text.strip() + "' is not an address of the form host:port");
        }
        return new Address(parts.group(1) != null ? parts.group(1) : parts.group(2), port);
    }

    /** Parses one or more addresses, separated by semicolons or commas. */
    public static List<Address> parseList(String text) {
        List<Address> addresses = Pattern.compile("[;,]")
                .splitAsStream(text)
                .filter(part -> !part.isBlank())
                .map(Address::parse)
                .toList();
        if (addresses.isEmpty()) {
            throw new IllegalArgumentException("no address is given; the form is host:port;host:port");
        }
        return addresses;
    }

    @Override
    public String toString() {
        return (host.indexOf(':') >= 0 ? "[" + host + "]" : host) + ":" + port;
    }
}
