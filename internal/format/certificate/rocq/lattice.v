(* Every whole input is run, and its error enclosed. Those that are left over are proven one by one. *)
Module Points (I : Interval.Interval.Interval.IntervalOps).
Module A := Eval.IntervalAlgos I.
Module T := Tree.Bnd I.

Definition shows (bits : I.precision) (e : Tree.expr) (count : nat) : list Z -> bool :=
  match Prog.extract e count with
  | Prog.Eabort => fun _ => false
  | Prog.Eprog steps constants =>
    let constants := map (T.eval_bnd bits) constants in
    fun point =>
      match I.sign_large (nth 0 (A.BndValuator.eval bits steps (map (I.fromZ bits) point ++ constants)) I.nai) with
      | Xreal.Xgt | Xreal.Xeq => true
      | _ => false
      end
  end.

Lemma shows_sound bits e point : shows bits e (length point) point = true -> 0 <= Tree.eval e (map IZR point).
Proof.
  unfold shows. generalize (Prog.extract_correct e (map IZR point)). rewrite map_length.
  destruct Prog.extract as [| steps constants]; [easy |]. intros <-. unfold Prog.eval_real'. cbv zeta.
  set (bounds := map (I.fromZ bits) point ++ map (T.eval_bnd bits) constants).
  set (values := map IZR point ++ map (fun c => Tree.eval c []) constants).
  assert (H : A.contains_all bounds values).
  { subst bounds values. induction point; [induction constants |]; [split; [easy | intros []; cbn [nth app map]; now rewrite I.nai_correct] | |];
      apply A.contains_all_cons; auto using T.eval_bnd_correct, I.fromZ_correct. }
  generalize (A.BndValuator.eval_correct' bits steps _ _ H 0).
  generalize (nth 0 (A.BndValuator.eval bits steps bounds) I.nai). intros range Hin.
  generalize (I.sign_large_correct range). destruct I.sign_large; try easy; intros Hs _; specialize (Hs _ Hin).
  - injection Hs. lra.
  - apply Hs.
Qed.
End Points.

(* Machine floats are fast, but widen even exact results, so they cannot settle a tie. *)
Module MachineIntervals := Float_full.FloatIntervalFull Primitive_ops.PrimitiveFloat.
Module LongFloat := Specific_ops.SpecificFloat Specific_bigint.BigIntRadix2.
Module LongIntervals := Float_full.FloatIntervalFull LongFloat.
Module Machine := Points MachineIntervals.
Module Long := Points LongIntervals.

Definition shows e count :=
  let fast := Machine.shows (Primitive_ops.PrimitiveFloat.PtoP 53) e count in
  let exact := Long.shows (LongFloat.PtoP 100) e count in
  fun point => if fast point then true else exact point.

Lemma shows_sound e point : shows e (length point) point = true -> 0 <= Tree.eval e (map IZR point).
Proof.
  unfold shows. destruct (Machine.shows _ _ _ _) eqn:H; [intros _; revert H; apply Machine.shows_sound | apply Long.shows_sound].
Qed.

(* The points from a, for n more, that fail a test. Halving keeps the stack short. *)
Fixpoint along {X} (fail : Z -> list X) (n : positive) (a : Z) : list X :=
  match n with
  | xH => fail a
  | xO h => along fail h a ++ along fail h (a + Zpos h)
  | xI h => fail a ++ along fail h (a + 1) ++ along fail h (a + 1 + Zpos h)
  end.

Lemma along_all {X} (fail : Z -> list X) n : forall a i, (a <= i < a + Zpos n)%Z -> incl (fail i) (along fail n a).
Proof.
  induction n as [h IH | h IH |]; intros a i Hi x Hx; cbn [along]; rewrite ?in_app_iff.
  - destruct (Z.eq_dec i a) as [<- |]; [now left | right].
    destruct (Z_lt_le_dec i (a + 1 + Zpos h)); [left | right]; apply (IH _ i); lia || easy.
  - destruct (Z_lt_le_dec i (a + Zpos h)); [left | right]; apply (IH _ i); lia || easy.
  - now replace a with i by lia.
Qed.

Fixpoint left_over (box : list (Z * Z)) (test : list Z -> bool) : list (list Z) :=
  match box with
  | [] => if test [] then [] else [[]]
  | (a, b) :: box => along (fun i => map (cons i) (left_over box (fun rest => test (i :: rest)))) (Z.to_pos (b - a + 1)) a
  end.

Definition between (side : Z * Z) i := (fst side <= i <= snd side)%Z.

Lemma left_over_all box point : Forall2 between box point ->
  forall test, test point = true \/ In point (left_over box test).
Proof.
  induction 1 as [| [a b] i box point Hi _ IH]; intros test; cbn [left_over].
  - destruct (test []); auto using in_eq.
  - destruct (IH (fun rest => test (i :: rest))); [now left | right].
    apply (along_all _ _ a i); [unfold between in Hi; cbn in Hi; lia | now apply in_map].
Qed.

Definition keeps (run : list Z -> option Z) (slacks : list Tree.expr) point :=
  match run point with
  | Some o => fold_right (fun e rest => 0 <= Tree.eval e (map IZR (o :: point)) /\ rest) True slacks
  | None => False
  end.

Definition doubts box (run : list Z -> option Z) slacks :=
  let tests := map (fun e => shows e (S (length box))) slacks in
  left_over box (fun point => match run point with Some o => forallb (fun test => test (o :: point)) tests | None => false end).

Lemma by_points box run slacks left : doubts box run slacks = left -> Forall (keeps run slacks) left ->
  forall point, Forall2 between box point -> keeps run slacks point.
Proof.
  intros <- Hleft point Hin. edestruct (left_over_all _ _ Hin) as [H | H]; [| exact (proj1 (Forall_forall _ _) Hleft _ H)].
  assert (E : length box = length point) by (clear - Hin; induction Hin; cbn; lia).
  clear Hleft. cbv beta in H. unfold keeps. destruct (run point) as [o |]; [| easy]. rewrite E in H.
  induction slacks as [| e slacks IH]; [easy |]. apply andb_prop in H as [H ?]. split; [| now apply IH].
  exact (shows_sound e (o :: point) H).
Qed.

Lemma no_slack a b : 0 <= b - a -> a <= b.
Proof. lra. Qed.

Ltac slacks_of bound values :=
  lazymatch bound with
  | ?first /\ ?second => let a := slacks_of first values in let b := slacks_of second values in eval cbn [app] in (a ++ b)
  | ?a <= ?b => let e := Tree.reify (b - a) values in constr:([e])
  end.

Ltac one_point :=
  lazymatch goal with |- keeps ?run _ ?point =>
    let o := eval vm_compute in (run point) in
    unfold keeps; replace (run point) with o by (vm_compute; reflexivity);
    cbv [fold_right map nth Tree.eval Tree.nullary_real Tree.unary_real Tree.binary_real]
  end;
  repeat split; first [move_off_zero; interval with (i_prec 200) | unfold Rabs; repeat destruct Rcase_abs; lra].

Ltac every_point run inside :=
  lazymatch type of inside with Forall2 _ ?box ?point =>
    let o := fresh "o" in pose (o := match run point with Some o => o | None => 0%Z end); exists o;
    let values := eval cbn [map] in (map IZR (o :: point)) in
    lazymatch goal with |- _ /\ ?bound =>
      let slacks := slacks_of bound values in
      let left := eval vm_compute in (doubts box run slacks) in
      assert (kept : keeps run slacks point);
      [ apply (by_points box run slacks left); [vm_cast_no_check (eq_refl left) | | exact inside];
        repeat (apply Forall_cons; [one_point |]); apply Forall_nil
      | unfold keeps in kept; subst o; destruct (run point); [split; [reflexivity |] | destruct kept];
        repeat split; apply no_slack; first [exact (proj1 kept) | exact (proj1 (proj2 kept))] ]
    end
  end.

