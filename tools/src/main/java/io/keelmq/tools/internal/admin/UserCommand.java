package io.keelmq.tools.internal.admin;

import com.alibaba.fastjson2.JSONObject;
import io.keelmq.common.internal.file.PrivateFile;
import io.keelmq.common.internal.file.TextLines;
import io.keelmq.common.internal.users.User;
import io.keelmq.common.internal.users.UserRules;
import io.keelmq.common.internal.users.UsersFile;
import io.keelmq.tools.internal.ToolException;
import io.keelmq.tools.internal.Units;
import io.keelmq.tools.internal.UsageException;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/**
 * Implements {@code admin.sh user}, which edits the users file. It contacts no broker, so no secret crosses the
 * network, and it works before the first start.
 */
@Command(
        name = "user",
        description = "Manage users and their rules in the users file. A running broker follows within two seconds.",
        synopsisSubcommandLabel = "COMMAND",
        footerHeading = "%nExamples:%n",
        footer = {
            "  admin.sh user add ops --role admin",
            "  admin.sh user add shop --publish 'orders*' --subscribe 'stock' --groups 'shop-*'",
            "  admin.sh user set shop --new-secret",
            "  admin.sh user import plain_acl.yml"
        })
final class UserCommand extends AdminSubcommand {
    private static final int SECRET_BYTES = 18;
    private static final int SHORT_SECRET_LENGTH = 12;
    private static final String FROM_INPUT = "Take the secret from standard input.";

    private interface Edit {
        UsersFile apply(UsersFile file) throws IOException;
    }

    @Command(description = "List the users and their rules.")
    void list(@Mixin JsonOption json) throws IOException {
        List<String> keys = List.of("name", "role", "publish", "subscribe", "groups", "sendRate");
        RowPrinter listing = new RowPrinter(
                admin.terminal(),
                json.on,
                "There are no users in " + path() + ".",
                user -> keys.stream().map(key -> user.getOrDefault(key, "-")).toList(),
                "NAME",
                "ROLE",
                "PUBLISH",
                "SUBSCRIBE",
                "GROUPS",
                "RATE");
        for (User user : read().users()) {
            JSONObject row = JSONObject.of("name", user.name());
            row.putAll(user.rules().shown());
            listing.add(row);
        }
        listing.finish();
    }

    @Command(description = "Add a user, and print its new secret.")
    void add(
            @Parameters(paramLabel = "NAME", description = "RocketMQ's clients call it the access key.") String name,
            @Mixin RuleOptions rules,
            @Option(names = "--secret-stdin", description = FROM_INPUT) boolean fromInput,
            @Mixin JsonOption json)
            throws IOException {
        User user = userOf(name, fromInput ? readSecret() : newSecret(), rules.applyTo(UserRules.NONE));
        edit(file -> {
            if (file.find(name).isPresent()) {
                throw new ToolException("the user " + name + " exists in " + path() + "; 'user set' changes it");
            }
            return file.with(List.of(user));
        });
        report(json, "added", "Added " + name + " to ", name, fromInput ? null : user.secret());
    }

    @Command(description = "Change a user's rules or secret. If it loses anything, its connections are closed.")
    void set(
            @Parameters(paramLabel = "NAME", description = "The user.") String name,
            @Mixin RuleOptions rules,
            @Option(names = "--new-secret", description = "Make a new secret, and print it.") boolean renew,
            @Option(names = "--secret-stdin", description = FROM_INPUT) boolean fromInput,
            @Mixin JsonOption json)
            throws IOException {
        String secret = fromInput ? readSecret() : renew ? newSecret() : null;
        edit(file -> {
            User old = require(file, name);
            return file.with(List.of(userOf(name, secret == null ? old.secret() : secret, rules.applyTo(old.rules()))));
        });
        report(json, "changed", "Changed " + name + " in ", name, fromInput ? null : secret);
    }

    @Command(description = "Remove a user. Its connections are closed.")
    void remove(
            @Parameters(paramLabel = "NAME", description = "The user.") String name,
            @Mixin Confirmation confirmation,
            @Mixin JsonOption json)
            throws IOException {
        require(read(), name);
        confirmation.ask(admin.terminal(), "remove the user " + name);
        edit(file -> file.without(name));
        report(json, "removed", "Removed " + name + " from ", name, null);
    }

    @Command(name = "import", description = "Add the accounts of RocketMQ's plain_acl.yml, all of them or none.")
    void importAccounts(
            @Parameters(paramLabel = "FILE", description = "The plain_acl.yml.") Path source,
            @Option(names = "--replace", description = "Replace users that exist and differ.") boolean replace,
            @Mixin JsonOption json)
            throws IOException {
        PlainAcl acl = PlainAcl.read(source);
        edit(file -> {
            for (User user : acl.users()) {
                if (!replace && !file.find(user.name()).orElse(user).equals(user)) {
                    throw new ToolException("the user " + user.name() + " exists in " + path()
                            + ", and differs; add --replace to go ahead");
                }
            }
            return file.with(acl.users());
        });
        acl.warnings().forEach(warning -> admin.terminal().note("warning: " + warning));
        acl.users().forEach(user -> warnIfShort("the secret of " + user.name(), user.secret()));
        json.done(
                admin.terminal(),
                "Imported " + Units.count(acl.users().size(), "user") + " into " + path() + ".",
                "imported",
                "users",
                acl.users().size(),
                "file",
                path().toString());
    }

    private Path path() {
        return admin.options.usersFile(admin.terminal());
    }

    private UsersFile read() throws IOException {
        return Files.notExists(path()) ? UsersFile.empty(path()) : UsersFile.read(path());
    }

    private User require(UsersFile file, String name) {
        return file.find(name).orElseThrow(() -> new ToolException("there is no user " + name + " in " + path()));
    }

    /** Serializes concurrent edits with a separate lock file, because the users file itself is replaced. */
    private void edit(Edit edit) throws IOException {
        Path lockFile = Path.of(path() + ".lock");
        try (FileChannel lock = PrivateFile.openToAppend(lockFile)) {
            var unused = lock.lock();
            edit.apply(read()).save();
            PrivateFile.copyAccess(path(), lockFile);
            var unusedResult = lockFile.toFile()
                    .setWritable(true); // locking needs write permission, even if the users file is read-only
        }
    }

    private static User userOf(String name, String secret, UserRules rules) {
        try {
            return new User(name, secret, rules);
        } catch (IllegalArgumentException e) {
            throw new UsageException(String.valueOf(e.getMessage()));
        }
    }

    private static String newSecret() {
        byte[] random = new byte[SECRET_BYTES];
        new SecureRandom().nextBytes(random);
        return HexFormat.of().formatHex(random);
    }

    private String readSecret() throws IOException {
        List<TextLines.Line> lines = TextLines.lines(admin.terminal().in().readNBytes(4096)).stream()
                .filter(line -> !line.tidy().isEmpty())
                .toList();
        if (lines.size() != 1 || lines.get(0).guessed()) {
            throw new UsageException("standard input must hold the secret, as one line of UTF-8");
        }
        warnIfShort("this secret", lines.get(0).tidy());
        return lines.get(0).tidy();
    }

    private void warnIfShort(String what, String secret) {
        if (secret.length() < SHORT_SECRET_LENGTH) {
            admin.terminal()
                    .note("warning: " + what
                            + " is short enough to be guessed; 'user set NAME --new-secret' makes a good one");
        }
    }

    private void report(JsonOption json, String done, String start, String name, @Nullable String secret) {
        String sentence = start + path() + ".";
        if (secret == null) {
            json.done(admin.terminal(), sentence, done, "name", name, "file", path().toString());
        } else {
            json.done(
                    admin.terminal(),
                    sentence + " Its secret is " + secret,
                    done,
                    "name",
                    name,
                    "file",
                    path().toString(),
                    "secret",
                    secret);
        }
    }
}
