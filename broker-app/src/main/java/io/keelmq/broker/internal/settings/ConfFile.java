package io.keelmq.broker.internal.settings;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.keelmq.common.internal.file.TextLines;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;

/**
 * Parses {@code broker.conf} into entries, and tolerates the ways in which people type such a file.
 *
 * <p>{@link java.util.Properties} would lose the line numbers, drop the backslashes of a Windows path, and treat a
 * path's trailing backslash as a line continuation.
 */
final class ConfFile {
    static final int MAX_BYTES = 1 << 20;

    /** Includes the full-width forms that a Chinese keyboard produces. */
    private static final String SEPARATORS = "=:＝：";

    private static final String OPENING_QUOTES = "\"'“‘";
    private static final String CLOSING_QUOTES = "\"'”’";

    private ConfFile() {}

    static List<SettingEntry> read(Path file, ValidationReport report) {
        try (InputStream in = Files.newInputStream(file)) {
            byte[] bytes = in.readNBytes(MAX_BYTES + 1);
            if (bytes.length <= MAX_BYTES) {
                return parse(TextLines.lines(bytes), file, report);
            }
            report.error(file + " is larger than 1 MiB, the limit for a settings file");
        } catch (NoSuchFileException e) {
            report.error("the settings file " + file + " does not exist");
        } catch (AccessDeniedException e) {
            report.error("the settings file " + file + " cannot be read: permission denied");
        } catch (IOException e) {
            report.error("the settings file " + file + " cannot be read: " + e.getMessage());
        }
        return List.of();
    }

    private static List<SettingEntry> parse(List<TextLines.Line> lines, Path file, ValidationReport report) {
        List<SettingEntry> entries = new ArrayList<>();
        int next = 0;
        while (next < lines.size()) {
            TextLines.Line line = lines.get(next++);
            String origin = file + ":" + next;
            StringBuilder text = new StringBuilder(line.tidy());
            if (line.isGarbled()) {
                report.error(origin + ": this is not text, or it mixes UTF-16 with another encoding; save it as UTF-8");
                return List.of();
            }
            if (isCommentOrBlank(text.toString())) {
                continue;
            }
            while (next < lines.size() && text.charAt(text.length() - 1) == '\\') {
                String below = lines.get(next).tidy();
                if (!isContinuation(below)) {
                    break;
                }
                text.replace(text.length() - 1, text.length(), below);
                next++;
            }
            SettingEntry entry = split(text.toString(), origin);
            if (line.guessed() && !US_ASCII.newEncoder().canEncode(entry.value())) {
                report.warn(entry.describe() + " is not in UTF-8, and was read as GBK");
            }
            entries.add(entry);
        }
        return entries;
    }

    private static boolean isCommentOrBlank(String line) {
        return line.isEmpty() || "#!;＃".indexOf(line.charAt(0)) >= 0 || line.startsWith("//");
    }

    private static boolean isContinuation(String line) {
        if (isCommentOrBlank(line) || line.contains("=") || line.contains("＝")) {
            return false;
        }
        String key = line.substring(0, keyEnd(line));
        return SettingsTable.find(key) == null && !RocketMqKeys.isKnown(key);
    }

    private static int keyEnd(String line) {
        int end = 0;
        while (end < line.length() && line.charAt(end) != ' ' && SEPARATORS.indexOf(line.charAt(end)) < 0) {
            end++;
        }
        return end;
    }

    private static SettingEntry split(String line, String origin) {
        int end = keyEnd(line);
        String rest = line.substring(end).strip();
        if (!rest.isEmpty() && SEPARATORS.indexOf(rest.charAt(0)) >= 0) {
            rest = rest.substring(1).strip();
        }
        return new SettingEntry(unquoted(line.substring(0, end)), unescape(unquoted(rest)), origin);
    }

    /** Removes the quotes around a value and any comment after it. */
    private static String unquoted(String value) {
        int quote = value.isEmpty() ? -1 : OPENING_QUOTES.indexOf(value.charAt(0));
        int close = quote < 0 ? -1 : value.indexOf(CLOSING_QUOTES.charAt(quote), 1);
        if (close > 0 && isCommentOrBlank(value.substring(close + 1).strip())) {
            return value.substring(1, close).strip();
        }
        for (int at = value.indexOf('#'); at >= 0; at = value.indexOf('#', at + 1)) {
            boolean isNumberSign =
                    at + 1 < value.length() && Character.isDigit(value.charAt(at + 1)); // as in "disk #2"
            if ((at == 0 || value.charAt(at - 1) == ' ') && !isNumberSign) {
                return value.substring(0, at).strip();
            }
        }
        return value;
    }

    /** Decodes the escapes that {@code Properties.store} writes. Any other backslash is literal. */
    private static String unescape(String value) {
        StringBuilder plain = new StringBuilder(value.length());
        int at = 0;
        while (at < value.length()) {
            char c = value.charAt(at++);
            if (c == '\\' && at < value.length() && "\\:=#! ".indexOf(value.charAt(at)) >= 0) {
                c = value.charAt(at++);
            } else if (c == '\\' && isUnicodeEscape(value, at)) {
                c = (char) HexFormat.fromHexDigits(value, at + 1, at + 5);
                at += 5;
            }
            plain.append(c);
        }
        return plain.toString();
    }

    private static boolean isUnicodeEscape(String value, int at) {
        return at + 5 <= value.length()
                && value.charAt(at) == 'u'
                && value.substring(at + 1, at + 5).chars().allMatch(HexFormat::isHexDigit);
    }
}
