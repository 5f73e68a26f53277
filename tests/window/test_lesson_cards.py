def test_every_lesson_opens_on_the_projector_and_plays_to_its_stop(ui):
    size = ui.app.view.theme.size
    ui.press("F5")
    assert ui.app.view.theme.size > size
    for lesson in ui.app.classroom.lessons():
        ui.press("F3")
        assert lesson.question in ui.app.lesson_card.text
        ui.app.transport.speed.set_speed(1e9)
        ui.press("space", "F2")
        assert lesson.answer in ui.app.lesson_card.text
        ui.assert_screen_equals_model()
    ui.choose(ui.app.chooser.world_box, "maze")
    assert not ui.app.lesson_card.text and ui.app.workspace.step_panel.winfo_viewable()
