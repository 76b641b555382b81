package io.keelmq.tools.internal.admin;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.keelmq.common.internal.users.Role;
import io.keelmq.common.internal.users.User;
import io.keelmq.common.internal.users.UsersFile;
import io.keelmq.tools.internal.FakeTerminal;
import io.keelmq.tools.internal.LiveBroker;
import io.keelmq.tools.internal.Tool;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UserCommandTest {
    private static final String PLAIN_ACL = """
            globalWhiteRemoteAddresses:
              - 192.0.2.*
            accounts:
              - accessKey: shop
                secretKey: 00123456789012
                whiteRemoteAddress:
                admin: false
                defaultTopicPerm: DENY
                defaultGroupPerm: SUB
                topicPerms:
                  - a=DENY
                  - b=PUB|SUB
                  - c=SUB
                groupPerms:
                  # the group
                  - g=DENY
              - accessKey: feeder
                secretKey: "short #1"
                defaultTopicPerm: PUB
                topicPerms: [a=SUB]
              - accessKey: root
                secretKey: 1234567890123
                admin: true
            """;

    @TempDir
    Path folder;

    private LiveBroker.Outcome user(String input, String... words) {
        FakeTerminal fake =
                new FakeTerminal(input.getBytes(UTF_8), false, Map.of("KEELMQ_USERS_FILE", file().toString()));
        int exitCode = Tool.run(
                new AdminMain(fake.terminal()),
                fake.terminal(),
                Stream.concat(Stream.of("user"), Stream.of(words)).toArray(String[]::new));
        return new LiveBroker.Outcome(exitCode, fake.out(), fake.err());
    }

    private Path file() {
        return folder.resolve("users.conf");
    }

    private User stored(String name) throws IOException {
        return UsersFile.read(file()).find(name).orElseThrow();
    }

    @Test
    void addsChangesListsAndRemoves() throws IOException {
        String secret = user("", "add", "shop", "--publish", "a*,!ab", "--publish", "c", "--groups", "g", "--json")
                .objects()
                .get(0)
                .getString("secret");
        assertThat(stored("shop").secret()).isEqualTo(secret).hasSize(36);
        assertThat(user("", "add", "shop").failure(1)).contains("exists");

        user("", "set", "shop", "--groups", "", "--role", "monitor", "--send-rate", "5")
                .lines();
        assertThat(user("", "list", "--json").lines())
                .containsExactly(
                        "{\"name\":\"shop\",\"role\":\"monitor\",\"publish\":\"a*, !ab, c\",\"sendRate\":\"5\"}");
        assertThat(stored("shop").secret()).isEqualTo(secret);

        assertThat(user("\uFEFFmy own \"secret\"\r\n", "set", "shop", "--secret-stdin")
                        .out())
                .doesNotContain("my own");
        assertThat(stored("shop").secret()).isEqualTo("my own \"secret\"");
        assertThat(user("", "set", "shop", "--new-secret").out())
                .contains(stored("shop").secret());

        assertThat(user("", "remove", "shop").failure(1)).contains("--yes");
        user("", "remove", "shop", "--yes").lines();
        assertThat(UsersFile.read(file()).users()).isEmpty();
    }

    @Test
    void wrongInputChangesNothing() {
        assertThat(user("", "add", "a]\n[b").failure(2)).contains("a user's name");
        assertThat(user("", "add", "a", "--publish", "x.y").failure(2)).contains("--publish");
        assertThat(user("", "add", "a", "--secret-stdin").failure(2)).contains("standard input");
        assertThat(user("", "set", "a").failure(1)).contains("no user a");
        assertThat(file()).doesNotExist();
    }

    @Test
    void importsRocketMqsAccountsAndSaysWhatIsLeftOut() throws IOException {
        Path source = Files.writeString(folder.resolve("plain_acl.yml"), "\uFEFF" + PLAIN_ACL.replace("\n", "\r\n"));

        LiveBroker.Outcome outcome = user("", "import", source.toString());

        assertThat(outcome.lines()).singleElement().asString().contains("3 users");
        assertThat(outcome.err())
                .contains("globalWhiteRemoteAddresses", "secret of feeder")
                .doesNotContain("short #1")
                .hasLineCount(2);
        assertThat(UsersFile.read(file()).users())
                .map(each -> each + " " + each.secret())
                .containsExactly(
                        "shop {role=client, publish=b, subscribe=b, c, groups=*, !g} 00123456789012",
                        "feeder {role=client, publish=*, !a, RMQ_SYS_TRACE_TOPIC, subscribe=a} short #1",
                        "root {role=admin} 1234567890123");
        user("", "import", source.toString()).lines();
        user("", "set", "root", "--role", "client").lines();
        assertThat(user("", "import", source.toString()).failure(1)).contains("--replace");
        user("", "import", source.toString(), "--replace").lines();
        assertThat(stored("root").rules().role()).isEqualTo(Role.ADMIN);
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            topicPerms:;               topicPerm:;          :10: the keys here are
            g=DENY;                    g=DENIED;            :16: a permission is
            c=SUB;                     c*=SUB;              :13: this is not name=PERMISSION
            secretKey: 1234567890123;  secretKey: "123456;  this is not valid YAML
            secretKey: 1234567890123;  secretKey:;          :21: a secret has
            accessKey: root;           accessKey: shop;     listed twice
            """)
    void aMistakeInTheImportIsNamedByItsLine(String good, String bad, String problem) throws IOException {
        Path source = Files.writeString(folder.resolve("plain_acl.yml"), PLAIN_ACL.replace(good, bad));

        assertThat(user("", "import", source.toString()).failure(1))
                .contains(problem)
                .doesNotContain("123456");
        assertThat(file()).doesNotExist();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            value = {"[192.0.2.1, 192.0.2.2];true", "|      - 192.0.2.*;true", "192.0.2.1;true", "[];false"})
    void addressesMayBeOneOrAList(String addresses, boolean warns) throws IOException {
        String acl = PLAIN_ACL
                .replace("whiteRemoteAddress:", "whiteRemoteAddress: " + addresses.replace('|', '\n'))
                .replace("Addresses:\n  - ", "Addresses: ");

        LiveBroker.Outcome outcome = user(
                "",
                "import",
                Files.writeString(folder.resolve("plain_acl.yml"), acl).toString());

        assertThat(outcome.lines()).singleElement().asString().contains("3 users");
        assertThat(outcome.err().contains("whiteRemoteAddress of shop")).isEqualTo(warns);
    }
}
