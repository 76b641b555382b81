package io.keelmq.http.internal;

import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.util.NetUtil;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Refuses the HTTP requests that another site's page could make through an operator's browser, by DNS rebinding or
 * cross-site request forgery. Each check returns the reason to refuse, or null.
 */
record OriginGuard(Set<String> allowedHosts) {
    private static final Pattern HOST = Pattern.compile("(\\[[0-9a-f:.]+]|[a-z0-9._-]+)(:[0-9]{1,5})?");

    /**
     * A site can point its own name at this machine, but cannot make a browser send an address or localhost as the
     * host.
     */
    @Nullable
    String checkHost(HttpHeaders headers) {
        List<String> given = headers.getAll(HttpHeaderNames.HOST);
        Matcher host = HOST.matcher(given.size() == 1 ? given.get(0).toLowerCase(Locale.ROOT) : "");
        boolean allowed = host.matches()
                && (host.group(1).equals("localhost")
                        || allowedHosts.contains(host.group(1))
                        || NetUtil.isValidIpV4Address(host.group(1))
                        || NetUtil.isValidIpV6Address(host.group(1)));
        return allowed ? null : "this host name is not allowed; use the address, or add the name to httpAllowedHosts";
    }

    /** Browsers name the origin of every POST. A script names none. */
    @Nullable
    String checkChange(HttpHeaders headers) {
        String origin = headers.get(HttpHeaderNames.ORIGIN);
        String host = headers.get(HttpHeaderNames.HOST);
        boolean sameOrigin = origin == null
                || origin.equalsIgnoreCase("http://" + host)
                || origin.equalsIgnoreCase("https://" + host);
        if (!sameOrigin || !headers.get("Sec-Fetch-Site", "same-origin").equals("same-origin")) {
            return "changes are taken only from the console's own origin";
        }
        return headers.get(HttpHeaderNames.CONTENT_TYPE, "")
                        .toLowerCase(Locale.ROOT)
                        .matches("application/json *(;.*)?")
                ? null
                : "a change needs Content-Type: application/json";
    }
}
