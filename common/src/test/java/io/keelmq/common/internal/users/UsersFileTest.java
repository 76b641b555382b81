package io.keelmq.common.internal.users;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UsersFileTest {
    private static final Path PATH = Path.of("users.conf");
    private static final String CLEAN = "# note\n[shop]\nsecret = sé#cr=t\npublish = a*, !ab\nrole = monitor\n";

    @TempDir
    Path folder;

    private static UsersFile parse(String text) throws IOException {
        return UsersFile.parse(PATH, text.getBytes(UTF_8));
    }

    @Test
    void aFileReadsTheSameHoweverItWasSaved() throws IOException {
        List<User> clean = parse(CLEAN).users();
        assertThat(clean).singleElement().extracting(User::secret).isEqualTo("sé#cr=t");

        assertThat(parse("\uFEFF" + CLEAN.replace("\n", " \r\n").replace(' ', '\u00A0'))
                        .users())
                .isEqualTo(clean);
        assertThat(UsersFile.parse(PATH, CLEAN.getBytes(StandardCharsets.UTF_16))
                        .users())
                .isEqualTo(clean);
        assertThat(parse("[ shop ] # x\nSECRET: \"sé#cr=t\"\n\tPublish=a* !ab # y\nrole=Monitor")
                        .users())
                .isEqualTo(clean);
        assertThatThrownBy(() -> UsersFile.parse(PATH, CLEAN.getBytes(ISO_8859_1)))
                .hasMessageContaining(":3: this is not UTF-8");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            secret = hush                       | :1: a line such as [name]
            [a]/hush                            | :2: this is not 'key = value'
            [a]/hush = x                        | :2: this is not 'key = value'
            [a]/secret = hush # note            | :2: put a secret with spaces
            [a]/secret =                        | :2: a secret has 1 to
            [a]/role = admin                    | :1: this user has no secret
            [a]/secret = hush/secret = hush     | :3: this user has the key secret twice
            [a]/secret = hush/[a]               | :3: the user a is listed twice
            [a]/secret = hush/role = hush       | :3: the role is
            [a]/secret = hush/publish = hush.x  | :3: a pattern is
            [a]/secret = hush/sendRate = 1,000  | :3: sendRate is
            """)
    void aMistakeIsNamedByItsLineAndNeverQuoted(String lines, String problem) {
        assertThatThrownBy(() -> parse(lines.replace('/', '\n')))
                .hasMessageContaining(problem)
                .hasMessageNotContaining("hush");
    }

    @Test
    void aChangeKeepsCommentsAndOtherUsersAndTheFileIsPrivate() throws IOException {
        Path path = folder.resolve("users.conf");
        String text = "# top\n[a]\nsecret=1\n# about b\n[b]\nSECRET : 2\n[c]\nsecret=3\n";
        UsersFile.parse(path, text.getBytes(UTF_8))
                .with(List.of(new User("a", " \"odd\" #", UserRules.NONE)))
                .without("c")
                .save();

        assertThat(Files.readString(path))
                .contains("# top", "# about b\n[b]\nSECRET : 2")
                .doesNotContain("[c]");
        assertThat(UsersFile.read(path).users()).map(User::secret).containsExactly(" \"odd\" #", "2");
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(path)))
                .isEqualTo("rw-------");
    }

    @Test
    void patternsMatchAsRegularExpressionsWould() {
        Random random = new Random(1);
        for (int i = 0; i < 20_000; i++) {
            String pattern = word(random, "ab*");
            String name = word(random, "ab");
            boolean matches = name.matches(pattern.replace("*", ".*"));
            assertThat(NamePatterns.parse(pattern).includes(name))
                    .as(pattern + " " + name)
                    .isEqualTo(matches);
            assertThat(NamePatterns.parse("*,!" + pattern).includes(name)).isEqualTo(!matches);
        }
    }

    private static String word(Random random, String letters) {
        return random.ints(1 + random.nextInt(6), 0, letters.length())
                .mapToObj(at -> letters.substring(at, at + 1))
                .collect(Collectors.joining());
    }
}
