"""What a participant reads when something goes wrong."""

from playwright.sync_api import expect

from retouchlab_server.recruiting.admission.base import EntryRefused
from retouchlab_server.recruiting.admission.link import LinkAdmission


def test_a_platform_that_cannot_be_reached_is_named_until_it_is_back(page, link, monkeypatch):
    def admit(*_):
        raise EntryRefused("We could not reach Prolific.", retry=True)

    with monkeypatch.context() as patch:
        patch.setattr(LinkAdmission, "admit", admit)
        page.goto(link)
        expect(page.locator("#connection")).not_to_be_empty()
        assert "We could not reach Prolific." in page.inner_text("main")
        assert "answers" not in page.inner_text("body")
    expect(page.locator("#consent")).to_be_visible()


def test_an_invalid_link_names_the_contact(serve, page):
    url = serve(contact="Dr <b>, lab@example.org")[1]
    page.goto(url)
    expect(page.locator("#end")).to_contain_text("Dr <b>, lab@example.org")
    assert page.get_attribute("#end a:visible", "href") == "mailto:lab@example.org"
    page.goto(f"{url}/mistyped/link")
    assert "lab@example.org" in page.inner_text("main")


def test_without_a_contact_an_error_leads_to_the_consent_form(serve, page):
    page.goto(serve()[1])
    page.click("#end summary")
    assert "You will rate photos" in page.inner_text("#end")


def lacking(style):
    return f"const supports = CSS.supports; CSS.supports = (text) => !text.includes('{style}') && supports(text)"


def test_a_browser_that_is_too_old_is_told_so_before_consent(new_context, link):
    for make_old in ("delete AbortSignal.timeout", "delete window.CSS", lacking("dvh"), lacking(":has")):
        page, asked = new_context().new_page(), []
        page.add_init_script(make_old)
        page.on("request", lambda request, asked=asked: asked.append(request.url))
        page.goto(link)
        assert page.inner_text("main").startswith("This browser is too old"), make_old
        assert not [address for address in asked if "/api/" in address]
