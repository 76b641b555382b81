package io.keelmq.console;

import static io.keelmq.console.Browser.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.keelmq.broker.EmbeddedBroker;
import io.keelmq.client.Filter;
import io.keelmq.client.Message;
import io.keelmq.client.MessageHandler;
import io.keelmq.common.internal.file.PrivateFile;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.Keys;

/** Tests the web console in a real browser against a real broker. Any browser error fails the test that caused it. */
@ExtendWith(Chromium.class)
class ConsoleTest {
    private static final String MARKUP = "<img/src=x/onerror=alert(1)><i>&amp;</i>";
    private static final int PHONE_PIXELS = 380;
    private static final MessageHandler ACCEPT = message -> {};
    private static final MessageHandler REFUSE = message -> {
        throw new IllegalStateException("refused for the test");
    };

    private static Browser browser;
    private static ConsoleFixture fixture;

    private boolean requestsMayFail;

    @BeforeAll
    static void start() {
        fixture = new ConsoleFixture();
        browser = new Browser();
    }

    @AfterAll
    static void stop() {
        try {
            if (browser != null) {
                browser.close();
            }
        } finally {
            fixture.close();
        }
    }

    @AfterEach
    void theBrowserReportsNoError() {
        browser.leave();
        fixture.stopConsumers();
        assertThat(browser.errors())
                .filteredOn(line -> !(requestsMayFail && line.matches(".*/api/.* Failed to load resource.*")))
                .isEmpty();
    }

    private static void open(String route) {
        browser.open(fixture.broker, route);
    }

    private static void seesRows(String... rows) {
        eventually(() -> assertThat(browser.rows()).contains(rows));
    }

    private static void showsAsText(String route, String text) {
        open(route);
        browser.sees(text);
        assertThat(browser.texts("main img, main i")).as(route).isEmpty();
    }

    private static void fitsAPhone(String route, String textWhenLoaded) {
        open(route);
        browser.sees(textWhenLoaded);
        assertThat((Long) browser.run("return document.documentElement.scrollWidth"))
                .as(route)
                .isLessThanOrEqualTo(PHONE_PIXELS);
    }

    private static void tabTo(String target) {
        for (int i = 0; i < 100 && !browser.focused().equals(target); i++) {
            browser.press(Keys.TAB);
        }
        assertThat(browser.focused()).isEqualTo(target);
    }

    /** For each chart, how many pixels are mostly of one hue, as its lines are and its grid and labels are not. */
    private static List<?> colouredPixels() {
        return (List<?>) browser.run("""
                return [...document.querySelectorAll('canvas')].map((canvas) => {
                  const { data } = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height * 0.7);
                  let found = 0;
                  for (let at = 0; at < data.length; at += 4) {
                    if (data[at + 3] > 200 && Math.abs(data[at] - data[at + 1]) > 60) found++;
                  }
                  return found;
                });""");
    }

    @Test
    void theOverviewDrawsTrafficAsItComes() {
        fixture.topic("clicks", 0);
        open("");
        browser.sees("broker-a of DefaultCluster", "Messages in", "Disk free");

        eventually(() -> {
            fixture.producer.send(Message.of("clicks", "click"));
            assertThat(browser.texts(".legend .key"))
                    .anyMatch(key -> key.matches("In [1-9].*"))
                    .anyMatch(key -> key.matches("Written [1-9].*B"));
            assertThat(colouredPixels()).hasSize(2).allMatch(pixels -> (Long) pixels > 20);
        });
    }

    @Test
    void theOverviewShowsTheDoctorsFindingWithItsFix() {
        fixture.topic("invoices", 3);
        fixture.idleGroup("archive", "invoices");
        fixture.admin.purgeTopic("invoices");

        open("");

        browser.sees(
                "offset-out-of-range Group archive is at offset 0 of queue 0 of invoices",
                "Fix: bin/admin.sh group reset archive --topic invoices");
    }

    @Test
    void aTopicLeadsToItsQueuesGroupsAndMessages() {
        fixture.topic("parcels", 3);
        fixture.idleGroup("couriers", "parcels");

        open("topics");
        browser.click("parcels");
        seesRows("couriers 3", "Queue 0 0 3 3");

        browser.click("Show the newest messages");
        eventually(() -> assertThat(browser.texts("td code")).containsExactlyInAnyOrder("body 0", "body 1", "body 2"));
    }

    @Test
    void aGroupShowsItsLagAndMembers() {
        fixture.topic("prices", 4);
        fixture.idleGroup("price-history", "prices");
        fixture.consume("price-cache", "prices", Filter.tags("new"), ACCEPT);

        open("groups");
        browser.type("q", "price-");
        eventually(() -> assertThat(browser.rows())
                .satisfiesExactly(
                        row -> assertThat(row).startsWith("price-cache caught up 1 0 "),
                        row -> assertThat(row).startsWith("price-history no members 0 4 ")));

        browser.click("price-cache");
        browser.sees("push prices [new]", "prices 0 4 4 0");
    }

    @Test
    void aSearchTracesTheMessageThroughEveryGroup() {
        fixture.topic("orders", 2);
        fixture.producer.send(Message.builder("orders")
                .key("orders-1")
                .body("reminder")
                .delay(Duration.ofHours(1))
                .build());
        fixture.idleGroup("audit", "orders");
        fixture.consume("billing", "orders", Filter.all(), ACCEPT);
        fixture.consume("refunds", "orders", Filter.tags("returned"), ACCEPT);
        fixture.consume("fraud", "orders", Filter.all(), REFUSE);

        open("messages");
        browser.type("key", "orders-1", Keys.ENTER);
        browser.sees("audit pending", "billing consumed", "refunds filtered out", "fraud dead");
        browser.sees("orders, at offset 1 of queue 0", "State delayed");
        assertThat(browser.texts("pre")).containsExactlyInAnyOrder("body 1", "reminder");

        browser.type("key", "orders-9", Keys.ENTER);
        browser.sees("No message has this key or id");
        browser.back();
        browser.sees("billing consumed");
    }

    @Test
    void aQueueIsReadAPageAtATime() {
        fixture.topic("readings", 52);

        open("messages?topic=readings&queue=0");
        eventually(() -> assertThat(browser.texts("td code")).hasSize(50).startsWith("body 0"));
        browser.click("Later messages");

        eventually(() -> assertThat(browser.texts("td code")).containsExactly("body 50", "body 51"));
    }

    @Test
    void deadLettersAreResentOneByOneOrAllAtOnce() {
        AtomicBoolean fixed = new AtomicBoolean();
        List<String> handled = new CopyOnWriteArrayList<>();
        fixture.topic("emails", 3);
        fixture.consume("mailer", "emails", Filter.all(), message -> {
            (fixed.get() ? ACCEPT : REFUSE).handle(message);
            handled.add(message.bodyText());
        });
        fixed.set(true);

        open("dead-letters");
        seesRows("mailer 3");
        browser.click("mailer");
        browser.sees("emails retries exhausted emails-0 body 0");
        String first = browser.texts("td code").get(0);
        browser.click("Resend");
        browser.sees("Resent 1 dead letter to group mailer.");
        eventually(() -> assertThat(handled).containsExactly(first));

        browser.click("Resend all…");
        browser.click("Resend all");
        browser.sees("Resent 2 dead letters to group mailer.");
        eventually(() -> assertThat(handled).containsExactlyInAnyOrder("body 0", "body 1", "body 2"));
        assertThat(browser.texts("td .badge")).containsExactly("resent", "resent", "resent");
    }

    @Test
    void aResetIsPreviewedAndChangesNothingUntilItIsConfirmed() {
        fixture.topic("stock", 5);
        fixture.idleGroup("planner", "stock");
        open("group?name=planner");
        browser.sees("No member is running");

        browser.click("The end");
        browser.click("Preview");
        browser.sees("Queue 0 0 5 5", "consume 0 messages again, and skip 5.");
        browser.click("Reset…");
        browser.click("Cancel");
        eventually(() -> assertThat(browser.texts("dialog")).isEmpty());
        assertThat(fixture.lagOf("planner", "stock")).isEqualTo(5);

        browser.click("An offset");
        browser.type("queue", "0");
        assertThat(browser.texts("button")).as("the outdated preview").doesNotContain("Reset…");
        browser.type("offset", "3", Keys.ENTER);
        browser.sees("Queue 0 0 3 5", "and skip 3.");
        browser.click("Reset…");
        browser.click("Reset");
        browser.sees("The offsets are reset.");
        assertThat(fixture.lagOf("planner", "stock")).isEqualTo(2);
    }

    @Test
    void aTestMessageIsStoredAndCanBeTraced() {
        fixture.topic("greetings", 0);
        open("topic?name=greetings");

        browser.type("body", "grüß dich");
        browser.type("tag", "test");
        browser.type("key", "hello-1");
        browser.click("Send");

        browser.sees("Stored at offset 0 of queue 0.");
        eventually(() -> assertThat(fixture.admin.findByKey("greetings", "hello-1"))
                .singleElement()
                .satisfies(message -> assertThat(message.bodyText()).isEqualTo("grüß dich")));
        browser.click("Trace it");
        browser.sees("State stored", "Tag test", "grüß dich");
    }

    @Test
    void theCommitLogShowsItsFilesAndItsThreePositions() {
        fixture.topic("scans", 0);
        open("log");
        browser.sees("in 1 file of 8 MiB");

        for (int i = 0; i < 9; i++) {
            fixture.producer.send(Message.of("scans", new byte[1 << 20]));
        }

        browser.sees("in 2 files of 8 MiB");
        assertThat(browser.texts(".files > div")).hasSize(2);
        assertThat(browser.texts(".lane strong")).containsExactly("Written", "Flushed", "Dispatched");
        eventually(() -> assertThat(browser.texts(".lane > span").stream().distinct())
                .singleElement()
                .satisfies(position -> assertThat(position).matches("\\d+,\\d{3},\\d{3}")));
    }

    @Test
    void markupInMessagesAndNamesIsShownAsText() {
        requestsMayFail = true; // no topic or group can have such a name
        fixture.topic("comments", 0);
        fixture.producer.send(Message.builder("comments")
                .body(MARKUP)
                .key(MARKUP)
                .tag(MARKUP)
                .property("<i>name</i>", MARKUP)
                .build());
        fixture.consume("moderation", "comments", Filter.tags(MARKUP), REFUSE);
        String encoded = URLEncoder.encode(MARKUP, UTF_8);

        showsAsText("messages?topic=comments", String.join(" ", MARKUP, MARKUP, MARKUP));
        showsAsText("dead-letters?group=moderation", MARKUP + " " + MARKUP);
        showsAsText("group?name=moderation", "comments [" + MARKUP + "]");
        showsAsText("topic?name=" + encoded, "Topic " + MARKUP + " The topic");
        showsAsText("group?name=" + encoded, "Group " + MARKUP);
        open("messages?key=" + encoded);
        browser.click("Properties");
        browser.sees("Tag " + MARKUP, "Keys " + MARKUP, "<i>name</i> " + MARKUP);
        assertThat(browser.texts("pre")).containsExactly(MARKUP);
        assertThat(browser.texts("main img, main i")).isEmpty();
    }

    /** Also proves that a policy violation would be noticed in the other tests. */
    @Test
    void thePolicyStopsAnInlineScript() {
        open("log");

        browser.run("document.body.append(Object.assign(document.createElement('script'), { text: 'self.ran = 1' }))");

        assertThat(browser.run("return self.ran")).isNull();
        assertThat(browser.errors()).singleElement().asString().contains("Content Security Policy");
    }

    @Test
    void emptyPagesSayWhatWouldFillThem() {
        try (EmbeddedBroker fresh = EmbeddedBroker.start()) {
            Map.of(
                            "topics",
                            "There are no topics yet",
                            "groups",
                            "There are no groups yet",
                            "messages",
                            "A key or id shows where a message is",
                            "dead-letters",
                            "No group has dead letters",
                            "log",
                            "in 1 file",
                            "cluster",
                            "broker-a this one",
                            "nowhere",
                            "The console has no such page",
                            "",
                            "0 since the start")
                    .forEach((route, text) -> {
                        browser.open(fresh, route);
                        browser.sees(text);
                    });
            browser.leave();
        }
    }

    @Test
    void aMonitorSeesTheFiguresAndIsToldWhatItMayNot(@TempDir Path folder) throws IOException {
        requestsMayFail = true;
        Path users = folder.resolve("users.conf");
        PrivateFile.replace(users, "[watch]\nsecret = hush\nrole = monitor".getBytes(UTF_8));
        try (EmbeddedBroker secured =
                EmbeddedBroker.start(Map.of("aclEnable", "true", "usersFile", users.toString()))) {
            browser.openAs("watch:hush", secured, "");
            browser.sees("Disk free");
            browser.openAs("watch:hush", secured, "messages?key=1042");
            browser.sees("The user watch may not");
            browser.leave();
        }
    }

    @Test
    void aMissingTopicIsOneErrorAndNoForm() {
        requestsMayFail = true;

        open("topic?name=nothing");

        eventually(() ->
                assertThat(browser.texts("main")).containsExactly("Topic nothing The topic nothing does not exist."));
    }

    @Test
    void anOutageIsShownAboveTheLastFiguresUntilTheBrokerIsBack() {
        requestsMayFail = true;
        try (EmbeddedBroker broker = EmbeddedBroker.start()) {
            browser.open(broker, "");
            browser.sees("Disk free");

            broker.stop();
            browser.sees("The broker does not respond", "Disk free");
            assertThat(browser.texts("[role=alert]")).hasSize(1);
            browser.click("CommitLog");
            browser.sees("One log takes", "The broker does not respond");

            broker.restart();
            browser.sees("Dispatched");
            assertThat(browser.texts("[role=alert]")).isEmpty();
            browser.leave();
        }
    }

    @Test
    void theThemeFollowsTheSystemUntilOneIsChosen() {
        String background = "return getComputedStyle(document.body).backgroundColor";
        browser.preferColours("dark");
        open("");
        assertThat(browser.run(background)).isEqualTo("rgb(15, 21, 29)");

        browser.click("Light theme");
        assertThat(browser.run(background)).isEqualTo("rgb(244, 246, 249)");
        browser.reload();
        assertThat(browser.run(background)).isEqualTo("rgb(244, 246, 249)");
    }

    @Test
    void theKeyboardAloneSendsAMessageAndKeepsItsPlaceThroughARefresh() {
        fixture.topic("typed", 0);
        open("log");
        browser.press(Keys.TAB);
        assertThat(browser.focused()).isEqualTo("Skip to content");
        tabTo("Topics");
        browser.press(Keys.ENTER);
        browser.sees("Filter topics by name");

        browser.press(Keys.TAB, "typed");
        eventually(() -> assertThat(browser.rows()).singleElement().asString().startsWith("typed 1 0 "));
        tabTo("typed");
        fixture.producer.send(Message.of("typed", "causes a refresh"));
        browser.sees("typed 1 1 ");
        assertThat(browser.focused()).isEqualTo("typed");

        browser.press(Keys.ENTER);
        browser.sees("Show the newest messages");
        tabTo("body");
        browser.press("no mouse", Keys.ENTER);
        browser.sees("Stored at offset 1 of queue 0.");
    }

    @Test
    void noPageIsWiderThanAPhone() {
        String name = "long".repeat(25);
        fixture.topic(name, 1);
        fixture.idleGroup(name, name);
        browser.narrowTo(PHONE_PIXELS);

        fitsAPhone("", "Disk free");
        fitsAPhone("topics", name);
        fitsAPhone("topic?name=" + name, "Next offset");
        fitsAPhone("group?name=" + name, "No member is running");
        fitsAPhone("messages?key=" + name + "-0", "body 0");
        fitsAPhone("log", "Dispatched ones");
    }

    @Test
    void tenThousandTopicsArePagedAndFiltered(@TempDir Path store) throws IOException {
        String row = "\"t-%1$05d\":{\"topicName\":\"t-%1$05d\",\"readQueueNums\":4,\"writeQueueNums\":4,\"perm\":6}";
        Files.writeString(
                Files.createDirectory(store.resolve("config")).resolve("topics.json"),
                IntStream.range(0, 10_000)
                        .mapToObj(row::formatted)
                        .collect(Collectors.joining(",", "{\"topicConfigTable\":{", "}}")));
        try (EmbeddedBroker large = EmbeddedBroker.start(Map.of("storePathRootDir", store.toString()))) {
            browser.open(large, "");
            browser.sees("Topics 10,000");
            browser.click("Topics");
            browser.sees("Page 1 · 10,000 in all");
            assertThat(browser.texts("td a")).hasSize(50).startsWith("t-00000");

            browser.click("Next");
            browser.sees("Page 2");
            browser.press(Keys.ENTER);
            browser.sees("Page 3");
            assertThat(browser.texts("td a")).hasSize(50).startsWith("t-00100");

            browser.type("q", "09999");
            eventually(() -> assertThat(browser.texts("td a")).containsExactly("t-09999"));
            browser.type("q", "absent");
            browser.sees("No topic has this in its name.");
            browser.leave();
        }
    }
}
