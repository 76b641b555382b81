package io.keelmq.protocol.internal.frame;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Reads the client's language and version from a frame's header. Few requests need them, so this parses the header a
 * second time.
 */
public record ClientVersion(String language, int version) {
    private static final List<String> LANGUAGES = List.of(
            "JAVA", "CPP", "DOTNET", "PYTHON", "DELPHI", "ERLANG", "RUBY", "OTHER", "HTTP", "GO", "PHP", "OMS", "RUST",
            "NODE_JS");
    private static final Pattern LANGUAGE = Pattern.compile("\"language\" {0,9}: {0,9}\"([A-Z_]{1,9})\"");
    private static final Pattern VERSION = Pattern.compile("\"version\" {0,9}: {0,9}([0-9]{1,5})");

    public static ClientVersion of(FrameView frame) {
        ByteBuffer source = frame.source();
        int at = frame.headerAt();
        if (source.get(at - Integer.BYTES) == FrameLayout.BINARY_ENCODING) {
            int language = source.get(at + Short.BYTES) & 0xFF;
            return new ClientVersion(
                    language < LANGUAGES.size() ? LANGUAGES.get(language) : "OTHER",
                    source.getShort(at + Short.BYTES + 1) & 0xFFFF);
        }
        CharBuffer header = ISO_8859_1.decode(source.slice(at, frame.bodyAt() - at));
        Matcher language = LANGUAGE.matcher(header);
        Matcher version = VERSION.matcher(header);
        return new ClientVersion(
                language.find() && LANGUAGES.contains(language.group(1)) ? language.group(1) : "OTHER",
                version.find() ? Integer.parseInt(version.group(1)) : 0);
    }
}
