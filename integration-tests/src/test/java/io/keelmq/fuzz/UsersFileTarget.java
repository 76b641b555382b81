package io.keelmq.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelmq.common.internal.users.User;
import io.keelmq.common.internal.users.UsersFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/**
 * Fuzzes the users file: it must be rejected with a line number, or give users that survive being written and read
 * back.
 */
final class UsersFileTarget implements FuzzTarget {
    private static final Path PATH = Path.of("users.conf");

    @Override
    public List<byte[]> seeds() {
        return FuzzTarget.utf8(
                "# note\n[ops]\nsecret = abc\nrole = admin\n\n[shop] # a\r\nSECRET: \"a b\"\npublish = a*, !ab # b\nsubscribe=*\ngroups='g'\nsend_rate = 5\n");
    }

    @Override
    public void test(byte[] input) throws IOException {
        UsersFile file;
        try {
            file = UsersFile.parse(PATH, input);
        } catch (IOException refused) {
            assertThat(refused).hasMessageMatching("users\\.conf:\\d+: .*");
            return;
        }
        List<User> users = file.users();
        assertThat(UsersFile.parse(PATH, file.with(users).bytes()).users()).isEqualTo(users);
        assertThat(UsersFile.parse(PATH, UsersFile.empty(PATH).with(users).bytes())
                        .users())
                .isEqualTo(users);
    }
}
