package io.keelmq.common.internal.users;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.keelmq.common.internal.file.PrivateFile;
import io.keelmq.common.internal.file.TextLines;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * Reads and edits the users file, which has a {@code [name]} heading and {@code key = value} lines for each user. An
 * edit returns a new object, and keeps comments and other users' lines. No error message quotes a line, because any
 * line may hold a secret.
 */
public final class UsersFile {
    private static final List<String> HEAD = List.of(
            "# KeelMQ's users. See docs/security.md, or bin/admin.sh user --help. The broker notices changes by itself.");

    private final Path path;
    private final List<String> lines;
    private final Map<String, UserSection> sections = new LinkedHashMap<>();

    private UsersFile(Path path, List<String> lines) throws IOException {
        this.path = path;
        this.lines = lines;
        UserSection section = null;
        for (int i = 0; i < lines.size(); i++) {
            String line = lines.get(i);
            try {
                if (line.startsWith("[")) {
                    section = new UserSection(line, i);
                    if (sections.put(section.name(), section) != null) {
                        throw new IllegalArgumentException("the user " + section.name() + " is listed twice");
                    }
                } else if (!line.isEmpty() && !UserSection.isComment(line)) {
                    if (section == null) {
                        throw new IllegalArgumentException("a line such as [name] must come first");
                    }
                    section.add(line, i);
                }
            } catch (IllegalArgumentException e) {
                throw new IOException(path + ":" + (i + 1) + ": " + e.getMessage(), e);
            }
        }
        for (UserSection each : sections.values()) {
            if (!each.hasSecret()) {
                throw new IOException(path + ":" + (each.lines().get(0) + 1) + ": this user has no secret");
            }
        }
    }

    public static UsersFile empty(Path path) throws IOException {
        return new UsersFile(path, HEAD);
    }

    public static UsersFile read(Path path) throws IOException {
        return parse(path, PrivateFile.read(path));
    }

    /** The path is only used in error messages. */
    public static UsersFile parse(Path path, byte[] bytes) throws IOException {
        List<String> lines = new ArrayList<>();
        for (TextLines.Line line : TextLines.lines(bytes)) {
            String text = line.tidy();
            if (line.isGarbled()
                    || (line.guessed()
                            && !UserSection.isComment(text)
                            && !US_ASCII.newEncoder().canEncode(text))) {
                throw new IOException(path + ":" + (lines.size() + 1) + ": this is not UTF-8; save the file as that");
            }
            lines.add(text);
        }
        return new UsersFile(path, lines);
    }

    /** In the order of the file. */
    public List<User> users() {
        return sections.values().stream().map(UserSection::user).toList();
    }

    public Optional<User> find(String name) {
        return Optional.ofNullable(sections.get(name)).map(UserSection::user);
    }

    /** Each user replaces the one with its name, or is added at the end. */
    public UsersFile with(List<User> users) throws IOException {
        Map<Integer, List<String>> replacements = new HashMap<>();
        List<String> added = new ArrayList<>();
        for (User user : users) {
            UserSection old = sections.get(user.name());
            if (old == null) {
                added.add("");
                added.addAll(UserSection.linesOf(user));
            } else {
                old.lines().forEach(line -> replacements.put(line, List.of()));
                replacements.put(old.lines().get(0), UserSection.linesOf(user));
            }
        }
        return edited(replacements, added);
    }

    public UsersFile without(String name) throws IOException {
        UserSection old = sections.get(name);
        return old == null
                ? this
                : edited(old.lines().stream().collect(Collectors.toMap(line -> line, line -> List.of())), List.of());
    }

    private UsersFile edited(Map<Integer, List<String>> replacements, List<String> added) throws IOException {
        List<String> edited = new ArrayList<>();
        for (int i = 0; i < lines.size(); i++) {
            edited.addAll(replacements.getOrDefault(i, List.of(lines.get(i))));
        }
        while (!edited.isEmpty() && edited.get(edited.size() - 1).isEmpty()) {
            edited.remove(edited.size() - 1);
        }
        edited.addAll(added);
        return new UsersFile(path, edited);
    }

    public byte[] bytes() {
        return (String.join("\n", lines) + "\n").getBytes(UTF_8);
    }

    public void save() throws IOException {
        PrivateFile.replace(path, bytes());
    }
}
